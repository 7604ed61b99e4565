//! Machine code from IR, by Cranelift.
