// Performs one slow operation, away from the thread that asked for it.

import { run } from "./module.js";
import { answerParent } from "./platform.js";

answerParent(run);
