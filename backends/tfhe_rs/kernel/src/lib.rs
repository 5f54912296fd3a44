//! Circuit bootstrapping and CMUX networks on `tfhe::core_crypto`.
