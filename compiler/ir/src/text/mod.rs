//! The IR as text, for listings and for tests.
//!
//! ```
//! let module: cranecl_ir::Module = r#"
//!     file "scale.cl"
//!     global @factors constant internal bytes 8 align 4 = "0000803f00000040"
//!     function @sin(f32) -> f32 builtin           ; A declaration has no braces.
//!
//!     kernel @scale(data: ptr.global, count: i64) {
//!         slot scratch bytes 16 align 4
//!         variable total: f32
//!         id: i64 = global_id.0
//!         inside: bool = ult id, count            at 0:3:12
//!         branch inside, work(id), done
//!     work(index: i64):
//!         offset: i64 = mul index, 4
//!         address: ptr.global = pointer_add data, offset
//!         x: f32 = load.a4 address
//!         y: f32 = call @sin(x)
//!         set total, y
//!         store.a4.volatile address, 1.5:f32
//!         jump done
//!     done cold:
//!         return
//!     }
//! "#.parse().unwrap();
//! cranecl_ir::verify(&module).unwrap();
//! ```
//!
//! Values, blocks, slots and variables may have any names. A constant is written where it is used, as `5:i32`,
//! `-1.5:f32x4`, `0x7fc00000:f32`, `true:bool` or `undef:i8`; its type may be left out where the instruction's own
//! type settles it. An operation's details follow its name after dots. `at` gives a file's number, a line and a column.
//! A kernel may describe its arguments with `param` lines; otherwise they follow from the types.
//!
//! Printing shows the blocks that can be reached, in reverse postorder. `{}` keeps the numbers of values and blocks;
//! `{:#}` counts them anew, so that the text does not depend on how a body came about.

mod names;
mod parse;
mod parse_body;
mod print;
mod tokens;

pub use tokens::ParseError;
