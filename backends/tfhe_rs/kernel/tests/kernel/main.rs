//! The kernel's public interface, with real encryption. The tests share one
//! binary so that each parameter set's keys are made once.

mod accumulators;
mod allocation;
mod bootstrap;
mod expansion;
mod fixture;
mod keys;
mod parameters;
mod tables;
mod transport;
mod weight_privacy;
mod wide;
