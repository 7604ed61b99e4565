mod interpreter;
mod link;
mod text;
mod verify;

use cranecl_ir::Module;

fn verified(text: &str) -> Module {
    let module = text.parse().unwrap_or_else(|error| panic!("{error}"));
    cranecl_ir::verify(&module).unwrap_or_else(|error| panic!("{error}\n{module}"));
    module
}
