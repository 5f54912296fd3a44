//! An assertion that the test programs share.

use scytale_runtime::Result;

#[track_caller]
pub fn assert_fails<T>(outcome: Result<T>, message: &str) {
    let Err(error) = outcome else {
        panic!("expected an error with '{message}'");
    };
    assert!(
        error.to_string().contains(message),
        "expected '{message}' in: {error}"
    );
}
