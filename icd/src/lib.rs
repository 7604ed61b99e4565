//! The OpenCL C API of cranecl, as an installable client driver.
