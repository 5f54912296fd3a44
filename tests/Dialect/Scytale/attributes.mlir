// RUN: scytale-opt %s --select-entry --check-source --split-input-file --verify-diagnostics

// expected-error @+1 {{unknown attribute 'secret.secrt'; did you mean 'secret.secret'?}}
func.func @main(%a: i8 {secret.secrt}) {
  return
}

// -----

// expected-error @+1 {{unknown attribute 'secrets.secret'; did you mean 'secret.secret'?}}
func.func @main(%a: i8 {secrets.secret}) {
  return
}

// -----

// expected-error @+1 {{unknown attribute 'heir.Secret'; did you mean 'secret.secret'?}}
func.func @main(%a: i8 {heir.Secret}) {
  return
}

// -----

// expected-error @+1 {{unknown attribute 'secret.encrypted'; docs/reference/mlir-input.md lists}}
func.func @main(%a: i8 {secret.secret}) -> (i8 {secret.encrypted}) {
  return %a : i8
}

// -----

func.func @main() {
  // expected-error @+1 {{unknown attribute 'scytale.unrol'; did you mean 'scytale.unroll'?}}
  affine.for %i = 0 to 4 {
  } {scytale.unrol = 1}
  return
}

// -----

// expected-error @+1 {{'secret.secret' means nothing here; it goes on a function's argument or result}}
func.func @main(%a: i8) attributes {secret.secret} {
  return
}

// -----

func.func @main(%a: i1) {
  // expected-error @+1 {{'scytale.check' must be a kind that docs/guide/checks.md lists}}
  cf.assert %a, "no" {scytale.check = "bounds"}
  return
}

// -----

func.func @main(%a: i8 {secret.secret, tf.name = "a", ml.secrecy}) attributes {max_iter = 3, select} {
  return
}
