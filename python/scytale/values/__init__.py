"""Values as users write them, and the signatures that they must fit."""
