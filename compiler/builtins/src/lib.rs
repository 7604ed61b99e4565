//! OpenCL C's built-in functions, compiled to IR at build time.
