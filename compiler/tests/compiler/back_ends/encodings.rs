//! Each instruction that the back end for x86-64 lists must be what an independent decoder reads in its bytes.

use cranecl_machine::MachineCode;
use iced_x86::{Decoder, DecoderOptions, Instruction, OpKind, Register};

pub fn check(code: &MachineCode, what: &str) {
    let lines = code.listing.lines().filter_map(|line| line.strip_prefix("  ")?.trim_start().split_once("  "));
    let lines = Vec::from_iter(lines.map(|(offset, text)| (usize::from_str_radix(offset, 16).unwrap(), text)));
    for (index, &(offset, listed)) in lines.iter().enumerate() {
        let mut decoder = Decoder::with_ip(64, &code.code()[offset..], offset as u64, DecoderOptions::NONE);
        let instruction = decoder.decode();
        let next = lines.get(index + 1).map(|&(next, _)| next);
        if instruction.op0_kind() == OpKind::NearBranch64 {
            assert_eq!(listed.split(' ').next(), Some(&*name(instruction.mnemonic())), "{what}");
        } else {
            assert_eq!(without_constant_offset(listed), text(&instruction), "{what}\n{}", code.listing);
        }
        // Only padding, or after a function's last instruction its constants, may come before the next.
        let mut end = instruction;
        while listed != "ret" && !listed.starts_with("jmp") && Some(end.next_ip() as usize) != next {
            end = decoder.decode();
            assert_eq!(name(end.mnemonic()), "nop", "{what}: after {listed}");
        }
    }
}

fn without_constant_offset(listed: &str) -> String {
    let Some((before, rest)) = listed.split_once("[constants") else { return listed.into() };
    format!("{before}[constants]{}", rest.split_once(']').unwrap().1)
}

fn name(item: impl std::fmt::Debug) -> String {
    format!("{item:?}").to_lowercase()
}

fn text(instruction: &Instruction) -> String {
    let operand = |index: u32| match instruction.op_kind(index) {
        OpKind::Register => name(instruction.op_register(index)),
        OpKind::Memory if instruction.is_ip_rel_memory_operand() => "[constants]".into(),
        OpKind::Memory => {
            let index = match instruction.memory_index() {
                Register::None => String::new(),
                index => format!("+{}*{}", name(index), instruction.memory_index_scale()),
            };
            let displacement = Some(instruction.memory_displacement32() as i32).filter(|&bytes| bytes != 0);
            let displacement = displacement.map_or_else(String::new, |bytes| format!("{bytes:+}"));
            let broadcast = if instruction.is_broadcast() { "{bcst}" } else { "" };
            format!("[{}{index}{displacement}]{broadcast}", name(instruction.memory_base()))
        }
        OpKind::Immediate8 if name(instruction.mnemonic()) == "mov" => (instruction.immediate8() as i8).to_string(),
        OpKind::Immediate16 => (instruction.immediate16() as i16).to_string(),
        OpKind::Immediate32 => (instruction.immediate32() as i32).to_string(),
        _ => (instruction.immediate(index) as i64).to_string(),
    };
    let mut operands = Vec::from_iter((0..instruction.op_count()).map(operand));
    if instruction.op_mask() != Register::None {
        operands[0] +=
            &format!("{{{}}}{}", name(instruction.op_mask()), if instruction.zeroing_masking() { "{z}" } else { "" });
    }
    let lock = if instruction.has_lock_prefix() { "lock " } else { "" };
    format!("{lock}{} {}", name(instruction.mnemonic()), operands.join(", ")).trim_end().into()
}
