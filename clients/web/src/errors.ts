/** A failure whose message names its cause. */
export class ScytaleError extends Error {
  override name = "ScytaleError";

  /** `code` is such as "bad_input", "wrong_key" or "damaged_file". */
  constructor(
    message: string,
    readonly code: string,
  ) {
    super(message);
  }
}

/** A call failed where its source would raise or abort. */
export class CheckError extends ScytaleError {
  override name = "CheckError";

  /** `kind` is such as "assertion", "index" or "loop_bound". */
  constructor(
    message: string,
    readonly kind: string,
  ) {
    super(message, "check");
  }
}

/** A server refused a request, or could not be reached. */
export class ServerError extends ScytaleError {
  override name = "ServerError";

  /** `code` is such as "queue_full" or "unreachable". `status` is HTTP's, if there was a reply. */
  constructor(
    message: string,
    code: string,
    readonly status?: number,
  ) {
    super(message, code);
  }
}
