//! What the passes make of OpenCL C, how launches choose their code, and what damaged binaries do.

mod back_ends;
mod choices;
mod fuzz;
mod launches;
