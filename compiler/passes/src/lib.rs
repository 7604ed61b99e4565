//! Analyses and transforms that turn a kernel into a vectorised work-group function.
