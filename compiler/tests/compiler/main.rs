//! What the passes make of OpenCL C, and how launches choose their code.

mod choices;
mod launches;
