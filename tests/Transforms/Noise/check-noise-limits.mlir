// RUN: scytale-opt %s --attach-parameters --check-noise --split-input-file --verify-diagnostics

// RUN: %python -c "print('func.func @long() { cggi.network -> !cggi.digit<1> { %%0 = cggi.polynomial', [0] * 1025, 'scale 1 cggi.extract %%0 at [0] } return }')" \
// RUN:   | not scytale-opt --attach-parameters --check-noise 2>&1 | FileCheck %s
// CHECK: error: 'cggi.polynomial' op has 1025 coefficients, but the parameter set's polynomials have 1024

func.func @narrow_split(%word: !cggi.word<2>) {
  // expected-error @below {{has digits of 1 bits, but the parameter set's have 2}}
  %d:2 = cggi.split %word : <2> -> !cggi.digit<1>, !cggi.digit<1>
  return
}

// -----

func.func @wide_split(%word: !cggi.word<3>) {
  // expected-error @below {{has digits of 3 bits, but the parameter set's have 2}}
  %d = cggi.split %word : <3> -> !cggi.digit<3>
  return
}

// -----

func.func @narrow_join() {
  %zero = cggi.linear []() + 0 : () -> !cggi.digit<1>
  // expected-error @below {{has digits of 1 bits, but the parameter set's have 2}}
  %word = cggi.join %zero, %zero : !cggi.digit<1>, !cggi.digit<1> -> <2>
  return
}

// -----

func.func @wide_digit() {
  // expected-error @below {{makes a digit of 3 bits, but the parameter set's have at most 2}}
  %seven = cggi.linear []() + 7 : () -> !cggi.digit<3>
  return
}

// -----

func.func @far_coefficient() {
  %d:2 = cggi.network -> !cggi.digit<1>, !cggi.digit<1> {
    %0 = cggi.polynomial [1] scale 1
    // expected-error @below {{reads coefficient 1024, but the parameter set's polynomials have 1024}}
    cggi.extract %0, %0 at [1023, 1024]
  }
  return
}

// -----

// expected-error @below {{has a value of the type '!cggi.selector', but outside cggi ops only integers and words may occur}}
func.func @selector_argument(%selector: !cggi.selector) {
  return
}

// -----

func.func @selected_digit(%flag: i1) {
  %zero = cggi.linear []() + 0 : () -> !cggi.digit<1>
  // expected-error @below {{has a value of the type '!cggi.digit<1>'}}
  %chosen = arith.select %flag, %zero, %zero : !cggi.digit<1>
  return
}

// -----

// expected-error @below {{needs a static shape, not 'tensor<?x!cggi.word<1>>'}}
func.func @dynamic(%array: tensor<?x!cggi.word<1>>) {
  return
}

// -----

func.func @not_lowered(%clear: i8) {
  // expected-error @below {{'secret.conceal' op has no rule in the noise analysis; lower it first}}
  %secret = secret.conceal %clear : i8 -> !secret.secret<i8>
  return
}

// -----

// expected-error @below {{needs a body of one block}}
func.func private @external(!cggi.word<1>)

// -----

// expected-error @below {{must be inside a function}}
%stray = cggi.linear []() + 0 : () -> !cggi.digit<1>

// -----

func.func @first() attributes {scytale.entry} {
  return
}
// expected-error @below {{is a second entry}}
func.func @second() attributes {scytale.entry} {
  return
}
