"""Keys, encryption and ciphertexts: all that the owner of the data needs."""
