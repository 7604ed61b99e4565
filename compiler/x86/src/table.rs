//! The instructions, as in Intel's manual, volume 2.
//!
//! An array of four is by lane size, from bytes up, or else for `ps`, `pd`, `ss` and `sd`. `legalise` sees to it that
//! nothing is selected that is missing here, or that only AVX-512 has.

use crate::form::Field::*;
use crate::form::Map::{self, *};
use crate::form::Narrow::{RegHalf, RmBytes, RmShare};
use crate::form::Outcome::*;
use crate::form::Prefix::{self, *};
use crate::form::Wide::{self, *};
use crate::form::{Form, Traits};
use cranecl_ir::{CastOp, Scalar};

const fn plain(name: &'static str, opcode: u8) -> Form {
    Form::legacy(name, Plain, opcode)
}

const fn escaped(name: &'static str, opcode: u8) -> Form {
    Form::legacy(name, X0F, opcode)
}

const fn packed(name: &'static str, map: Map, opcode: u8, wide: Wide) -> Form {
    Form::simd(name, P66, map, opcode, wide)
}

const MISSING: Form = escaped("ud2", 0x0b).fields(&[]).gives(Nothing);

// Integers

/// With a register or memory, and with an immediate.
pub type Arithmetic = [Form; 2];

const fn arithmetic(name: &'static str, digit: u8) -> Arithmetic {
    [plain(name, 8 * digit + 3), plain(name, 0x81).digit(digit).with(Traits::IMMEDIATE.union(Traits::SHORT_IMMEDIATE))]
}

pub static ADD: Arithmetic = arithmetic("add", 0);
pub static OR: Arithmetic = arithmetic("or", 1);
pub static AND: Arithmetic = arithmetic("and", 4);
pub static SUB: Arithmetic = arithmetic("sub", 5);
pub static XOR: Arithmetic = arithmetic("xor", 6);
pub static CMP: Arithmetic = [arithmetic("cmp", 7)[0].gives(Nothing), arithmetic("cmp", 7)[1].gives(Nothing)];
pub static IMUL: Arithmetic =
    [escaped("imul", 0xaf), plain("imul", 0x69).gives(Integer).with(Traits::IMMEDIATE.union(Traits::SHORT_IMMEDIATE))];

const fn shift(name: &'static str, digit: u8, by_register: &'static str, prefix: Prefix) -> Arithmetic {
    let variable = Form::simd(by_register, prefix, X38, 0xf7, ForEightBytes).vex().fields(&[Reg, Rm, Extra]);
    [variable.gives(Integer), plain(name, 0xc1).digit(digit).immediate()]
}

pub static SHL: Arithmetic = shift("shl", 4, "shlx", P66);
pub static SHR: Arithmetic = shift("shr", 5, "shrx", F2);
pub static SAR: Arithmetic = shift("sar", 7, "sarx", F3);
pub static RORX: Form = Form::simd("rorx", F2, X3A, 0xf0, ForEightBytes).vex().unary().gives(Integer).immediate();
pub static NEG: Form = plain("neg", 0xf7).digit(3);
pub static LEA: Form = plain("lea", 0x8d).gives(Integer);
pub static LZCNT: Form = escaped("lzcnt", 0xbd).prefixed(F3).gives(Integer);
pub static TZCNT: Form = escaped("tzcnt", 0xbc).prefixed(F3).gives(Integer);
pub static POPCNT: Form = escaped("popcnt", 0xb8).prefixed(F3).gives(Integer);
pub static CMOV: Form = escaped("cmov", 0x40).with(Traits::READS_FLAGS);
pub static SET: Form = escaped("set", 0x90).digit(0).gives(Integer).with(Traits::READS_FLAGS);

/// These work on `rdx` and `rax`. Each is unsigned, then signed.
pub static WIDE_MULTIPLY: [Form; 2] =
    [plain("mul", 0xf7).digit(4).gives(Nothing), plain("imul", 0xf7).digit(5).gives(Nothing)];
pub static DIVIDE: [Form; 2] =
    [plain("div", 0xf7).digit(6).gives(Nothing), plain("idiv", 0xf7).digit(7).gives(Nothing)];

pub static MOV: Form = plain("mov", 0x8b).gives(Integer);
pub static MOV_TO: Form = plain("mov", 0x89).reversed().gives(Nothing).with(Traits::HAS_BYTE_FORM);
pub static MOV_IMMEDIATE: Form =
    plain("mov", 0xc7).digit(0).gives(Integer).with(Traits::IMMEDIATE.union(Traits::HAS_BYTE_FORM));
pub static MOV_LONG: Form = plain("mov", 0xb8).fields(&[Opcode]).gives(Integer).with(Traits::LONG_IMMEDIATE);
pub static MOVZX: [Form; 2] =
    [escaped("movzx", 0xb6).gives(Integer).rm_bytes(1), escaped("movzx", 0xb7).gives(Integer).rm_bytes(2)];
pub static MOVSX: [Form; 3] = [
    escaped("movsx", 0xbe).gives(Integer).rm_bytes(1),
    escaped("movsx", 0xbf).gives(Integer).rm_bytes(2),
    plain("movsxd", 0x63).gives(Integer).rm_bytes(4),
];

pub static XCHG: Form = plain("xchg", 0x87).reversed().gives(Updates(1));
pub static XADD: Form = escaped("xadd", 0xc1).reversed().gives(Updates(1)).with(Traits::LOCKED);
pub static CMPXCHG: Form = escaped("cmpxchg", 0xb1).reversed().gives(Nothing).with(Traits::LOCKED);
pub static MFENCE: Form = escaped("mfence", 0xae).digit(6).fields(&[]).gives(Nothing);

pub static PUSH: Form = plain("push", 0x50).fields(&[Opcode]).never_wide();
pub static POP: Form = plain("pop", 0x58).fields(&[Opcode]).never_wide();
pub static CALL: Form = plain("call", 0xff).digit(2).never_wide();
pub static RET: Form = plain("ret", 0xc3).fields(&[]).never_wide();
pub static VZEROUPPER: Form = Form::simd("vzeroupper", Np, X0F, 0x77, W0).vex().fields(&[]);

// Moving vectors and their lanes

pub static VMOVUPS: Form = Form::simd("vmovups", Np, X0F, 0x10, W0).unary();
pub static VMOVUPS_TO: Form = Form::simd("vmovups", Np, X0F, 0x11, W0).reversed();
/// Of 4 bytes and of 8, from and to an integer register or memory.
pub static VMOVD: [Form; 2] =
    [packed("vmovd", X0F, 0x6e, W0).unary().rm_bytes(4), packed("vmovq", X0F, 0x6e, W1).unary().rm_bytes(8)];
pub static VMOVD_TO: [Form; 2] = [
    packed("vmovd", X0F, 0x7e, W0).reversed().gives(Integer).rm_bytes(4),
    packed("vmovq", X0F, 0x7e, W1).reversed().gives(Integer).rm_bytes(8),
];

/// The forms for the widest lane sizes, each with what all of them share.
macro_rules! by_size {
    ($($name:literal $map:ident $opcode:literal $wide:ident),+ => |$form:ident, $bytes:pat_param| $adjusted:expr) => {{
        let forms = [$(packed($name, $map, $opcode, $wide)),+];
        let mut all = [MISSING; 4];
        let mut index = 0;
        while index < forms.len() {
            let place = 4 - forms.len() + index;
            let ($form, $bytes) = (forms[index], 1u8 << place);
            all[place] = $adjusted;
            index += 1;
        }
        all
    }};
    ($($name:literal $map:ident $opcode:literal $wide:ident),+) => {
        by_size!($($name $map $opcode $wide),+ => |form, _| form)
    };
}

pub type BySize = [Form; 4];

pub static VPBROADCAST: BySize = by_size!(
    "vpbroadcastb" X38 0x78 W0, "vpbroadcastw" X38 0x79 W0, "vpbroadcastd" X38 0x58 W0, "vpbroadcastq" X38 0x59 InEvex
    => |form, bytes| form.unary().rm_bytes(bytes)
);
pub static VPINSR: BySize = by_size!(
    "vpinsrb" X3A 0x20 W0, "vpinsrw" X0F 0xc4 W0, "vpinsrd" X3A 0x22 W0, "vpinsrq" X3A 0x22 W1
    => |form, bytes| form.rm_bytes(bytes).immediate()
);
pub static VPEXTR: BySize = by_size!(
    "vpextrb" X3A 0x14 W0, "vpextrw" X3A 0x15 W0, "vpextrd" X3A 0x16 W0, "vpextrq" X3A 0x16 W1
    => |form, bytes| form.reversed().gives(Integer).rm_bytes(bytes).immediate()
);
pub static VINSERTPS: Form = packed("vinsertps", X3A, 0x21, W0).rm_bytes(4).immediate();
pub static VPUNPCKLQDQ: Form = packed("vpunpcklqdq", X0F, 0x6c, InEvex);
/// Of 16 bytes and of 32.
pub static VINSERT: [Form; 2] = [
    packed("vinserti128", X3A, 0x38, W0).in_evex("vinserti32x4").rm_bytes(16).immediate(),
    packed("vinserti64x4", X3A, 0x3a, W1).rm_bytes(32).immediate(),
];
pub static VEXTRACT: [Form; 2] = [
    packed("vextracti128", X3A, 0x39, W0).in_evex("vextracti32x4").reversed().rm_bytes(16).immediate(),
    packed("vextracti64x4", X3A, 0x3b, W1).reversed().rm_bytes(32).immediate(),
];

pub static VPSHUFB: Form = packed("vpshufb", X38, 0x00, W0);
pub static VPSHUFD: Form = packed("vpshufd", X0F, 0x70, W0).unary().immediate();
pub static VSHUFPS: Form = Form::simd("vshufps", Np, X0F, 0xc6, W0).immediate();
pub static VPERMILPS: Form = packed("vpermilps", X38, 0x0c, W0);
pub static VPERMD: Form = packed("vpermd", X38, 0x36, W0);
pub static VPERMW: Form = packed("vpermw", X38, 0x8d, W1);
pub static VPERMI2D: Form = packed("vpermi2d", X38, 0x76, W0).gives(Updates(0));
pub static VPERMI2W: Form = packed("vpermi2w", X38, 0x75, W1).gives(Updates(0));
pub static VPBLENDD: Form = packed("vpblendd", X3A, 0x02, W0).immediate();
pub static VPBLENDVB: Form = packed("vpblendvb", X3A, 0x4c, W0).fields(&[Reg, Extra, Rm, Top]);
pub static VPBLENDM: BySize =
    by_size!("vpblendmb" X38 0x66 W0, "vpblendmw" X38 0x66 W1, "vpblendmd" X38 0x64 W0, "vpblendmq" X38 0x64 W1);

pub static VMOVDQU: BySize = by_size!(
    "vmovdqu8" X0F 0x6f W0, "vmovdqu16" X0F 0x6f W1, "vmovdqu32" X0F 0x6f W0, "vmovdqu64" X0F 0x6f W1
    => |form, bytes| form.unary().prefixed(if bytes < 4 { F2 } else { F3 })
);
pub static VMOVDQU_TO: BySize = by_size!(
    "vmovdqu8" X0F 0x7f W0, "vmovdqu16" X0F 0x7f W1, "vmovdqu32" X0F 0x7f W0, "vmovdqu64" X0F 0x7f W1
    => |form, bytes| form.reversed().prefixed(if bytes < 4 { F2 } else { F3 })
);
pub static VPMASKMOV: BySize = by_size!("vpmaskmovd" X38 0x8c W0, "vpmaskmovq" X38 0x8c W1);

// Vectors of integers

pub static VPADD: BySize =
    by_size!("vpaddb" X0F 0xfc W0, "vpaddw" X0F 0xfd W0, "vpaddd" X0F 0xfe W0, "vpaddq" X0F 0xd4 InEvex);
pub static VPSUB: BySize =
    by_size!("vpsubb" X0F 0xf8 W0, "vpsubw" X0F 0xf9 W0, "vpsubd" X0F 0xfa W0, "vpsubq" X0F 0xfb InEvex);
pub static VPMULL: BySize = by_size!("vpmullw" X0F 0xd5 W0, "vpmulld" X38 0x40 W0, "vpmullq" X38 0x40 W1);
pub static VPMINS: BySize =
    by_size!("vpminsb" X38 0x38 W0, "vpminsw" X0F 0xea W0, "vpminsd" X38 0x39 W0, "vpminsq" X38 0x39 W1);
pub static VPMAXS: BySize =
    by_size!("vpmaxsb" X38 0x3c W0, "vpmaxsw" X0F 0xee W0, "vpmaxsd" X38 0x3d W0, "vpmaxsq" X38 0x3d W1);
pub static VPMINU: BySize =
    by_size!("vpminub" X0F 0xda W0, "vpminuw" X38 0x3a W0, "vpminud" X38 0x3b W0, "vpminuq" X38 0x3b W1);
pub static VPMAXU: BySize =
    by_size!("vpmaxub" X0F 0xde W0, "vpmaxuw" X38 0x3e W0, "vpmaxud" X38 0x3f W0, "vpmaxuq" X38 0x3f W1);
pub static VPLZCNT: BySize = by_size!("vplzcntd" X38 0x44 W0, "vplzcntq" X38 0x44 W1 => |form, _| form.unary());

/// Each is unsigned, then signed.
pub static VPMULHW: [Form; 2] = [packed("vpmulhuw", X0F, 0xe4, W0), packed("vpmulhw", X0F, 0xe5, W0)];
pub static VPMULDQ: [Form; 2] = [packed("vpmuludq", X0F, 0xf4, InEvex), packed("vpmuldq", X38, 0x28, InEvex)];
pub static VPMADDUBSW: Form = packed("vpmaddubsw", X38, 0x04, W0);
pub static VPMADDWD: Form = packed("vpmaddwd", X0F, 0xf5, W0);
pub static VPSADBW: Form = packed("vpsadbw", X0F, 0xf6, W0);

pub static VPAND: Form = packed("vpand", X0F, 0xdb, W0).in_evex("vpandd");
pub static VPANDN: Form = packed("vpandn", X0F, 0xdf, W0).in_evex("vpandnd");
pub static VPOR: Form = packed("vpor", X0F, 0xeb, W0).in_evex("vpord");
pub static VPXOR: Form = packed("vpxor", X0F, 0xef, W0).in_evex("vpxord");
pub static VPTERNLOG: Form = packed("vpternlogd", X3A, 0x25, W0).gives(Updates(0)).immediate();

const fn by_immediate(form: Form, digit: u8) -> Form {
    form.digit(digit).immediate().with(Traits::NO_MEMORY)
}

/// By a count in each lane, and by an immediate.
pub type Shift = [BySize; 2];

pub static VPSLL: Shift = [
    by_size!("vpsllvw" X38 0x12 W1, "vpsllvd" X38 0x47 W0, "vpsllvq" X38 0x47 W1),
    by_size!("vpsllw" X0F 0x71 W0, "vpslld" X0F 0x72 W0, "vpsllq" X0F 0x73 InEvex => |form, _| by_immediate(form, 6)),
];
pub static VPSRL: Shift = [
    by_size!("vpsrlvw" X38 0x10 W1, "vpsrlvd" X38 0x45 W0, "vpsrlvq" X38 0x45 W1),
    by_size!("vpsrlw" X0F 0x71 W0, "vpsrld" X0F 0x72 W0, "vpsrlq" X0F 0x73 InEvex => |form, _| by_immediate(form, 2)),
];
pub static VPSRA: Shift = [
    by_size!("vpsravw" X38 0x11 W1, "vpsravd" X38 0x46 W0, "vpsravq" X38 0x46 W1),
    by_size!("vpsraw" X0F 0x71 W0, "vpsrad" X0F 0x72 W0, "vpsraq" X0F 0x72 W1 => |form, _| by_immediate(form, 4)),
];
pub static VPROL: Shift = [
    by_size!("vprolvd" X38 0x15 W0, "vprolvq" X38 0x15 W1),
    by_size!("vprold" X0F 0x72 W0, "vprolq" X0F 0x72 W1 => |form, _| by_immediate(form, 1)),
];

// Vectors of floats, and single floats

pub type ByPrecision = [Form; 4];

macro_rules! floats {
    ($stem:literal $opcode:literal => |$form:ident| $adjusted:expr) => {
        [
            { let $form = Form::simd(concat!($stem, "ps"), Np, X0F, $opcode, W0); $adjusted },
            { let $form = Form::simd(concat!($stem, "pd"), P66, X0F, $opcode, InEvex); $adjusted },
            { let $form = Form::simd(concat!($stem, "ss"), F3, X0F, $opcode, W0).rm_bytes(4); $adjusted },
            { let $form = Form::simd(concat!($stem, "sd"), F2, X0F, $opcode, InEvex).rm_bytes(8); $adjusted },
        ]
    };
    ($stem:literal $opcode:literal) => { floats!($stem $opcode => |form| form) };
}

pub static VADD: ByPrecision = floats!("vadd" 0x58);
pub static VMUL: ByPrecision = floats!("vmul" 0x59);
pub static VSUB: ByPrecision = floats!("vsub" 0x5c);
pub static VMIN: ByPrecision = floats!("vmin" 0x5d);
pub static VDIV: ByPrecision = floats!("vdiv" 0x5e);
pub static VMAX: ByPrecision = floats!("vmax" 0x5f);
pub static VSQRT: ByPrecision =
    floats!("vsqrt" 0x51 => |form| if matches!(form.narrow, RmBytes(_)) { form } else { form.unary() });
pub static VROUND: [Form; 2] = [
    packed("vroundps", X3A, 0x08, W0).in_evex("vrndscaleps").unary().immediate(),
    packed("vroundpd", X3A, 0x09, InEvex).in_evex("vrndscalepd").unary().immediate(),
];

macro_rules! fused {
    ($stem:literal $order:literal $opcode:expr) => {
        [
            packed(concat!($stem, $order, "ps"), X38, $opcode, W0).gives(Updates(0)),
            packed(concat!($stem, $order, "pd"), X38, $opcode, W1).gives(Updates(0)),
            packed(concat!($stem, $order, "ss"), X38, $opcode + 1, W0).gives(Updates(0)).rm_bytes(4),
            packed(concat!($stem, $order, "sd"), X38, $opcode + 1, W1).gives(Updates(0)).rm_bytes(8),
        ]
    };
    ($order:literal $opcode:literal) => {
        [
            [fused!("vfmadd" $order $opcode), fused!("vfmsub" $order $opcode + 2)],
            [fused!("vfnmadd" $order $opcode + 4), fused!("vfnmsub" $order $opcode + 6)],
        ]
    };
}

/// By whether the product is negated, and whether the addend is.
pub type Fused = [[ByPrecision; 2]; 2];

pub static VFMA132: Fused = fused!("132" 0x98);
pub static VFMA213: Fused = fused!("213" 0xa8);
pub static VFMA231: Fused = fused!("231" 0xb8);

// Comparisons and masks

pub static VCMP: ByPrecision = floats!("vcmp" 0xc2 => |form| form.gives(Mask).immediate());
pub static VUCOMIS: [Form; 2] = [
    Form::simd("vucomiss", Np, X0F, 0x2e, W0).unary().gives(Nothing).rm_bytes(4),
    packed("vucomisd", X0F, 0x2e, InEvex).unary().gives(Nothing).rm_bytes(8),
];
pub static VPCMPEQ: BySize =
    by_size!("vpcmpeqb" X0F 0x74 W0, "vpcmpeqw" X0F 0x75 W0, "vpcmpeqd" X0F 0x76 W0, "vpcmpeqq" X38 0x29 W0);
pub static VPCMPGT: BySize =
    by_size!("vpcmpgtb" X0F 0x64 W0, "vpcmpgtw" X0F 0x65 W0, "vpcmpgtd" X0F 0x66 W0, "vpcmpgtq" X38 0x37 W0);
pub static VPCMP: BySize = by_size!(
    "vpcmpb" X3A 0x3f W0, "vpcmpw" X3A 0x3f W1, "vpcmpd" X3A 0x1f W0, "vpcmpq" X3A 0x1f W1
    => |form, _| form.gives(Mask).immediate()
);
pub static VPCMPU: BySize = by_size!(
    "vpcmpub" X3A 0x3e W0, "vpcmpuw" X3A 0x3e W1, "vpcmpud" X3A 0x1e W0, "vpcmpuq" X3A 0x1e W1
    => |form, _| form.gives(Mask).immediate()
);

const fn top_bits(form: Form) -> Form {
    form.unary().gives(Integer).with(Traits::NO_MEMORY)
}

pub static VMOVMSK: BySize = [
    top_bits(packed("vpmovmskb", X0F, 0xd7, W0)),
    MISSING,
    top_bits(Form::simd("vmovmskps", Np, X0F, 0x50, W0)),
    top_bits(packed("vmovmskpd", X0F, 0x50, W0)),
];

/// Those with two sources have the size 32, and the others 16.
const fn on_masks(name: &'static str, prefix: Prefix, opcode: u8, wide: Wide) -> Form {
    Form::simd(name, prefix, X0F, opcode, wide).vex().gives(Mask).with(Traits::NO_MEMORY)
}

pub static KAND: Form = on_masks("kandq", Np, 0x41, W1);
pub static KANDN: Form = on_masks("kandnq", Np, 0x42, W1);
pub static KNOT: Form = on_masks("knotq", Np, 0x44, W1).unary();
pub static KOR: Form = on_masks("korq", Np, 0x45, W1);
pub static KXOR: Form = on_masks("kxorq", Np, 0x47, W1);
/// Of 8, 16 and 32 lanes each.
pub static KUNPCK: [Form; 3] =
    [on_masks("kunpckbw", P66, 0x4b, W0), on_masks("kunpckwd", Np, 0x4b, W0), on_masks("kunpckdq", Np, 0x4b, W1)];
pub static KSHIFTR: Form = Form { map: X3A, ..on_masks("kshiftrq", P66, 0x31, W1).unary().immediate() };
pub static KMOV: Form = on_masks("kmovq", Np, 0x90, W1).unary().rm_bytes(8);
pub static KMOV_TO: Form = on_masks("kmovq", Np, 0x91, W1).reversed().rm_bytes(8);
pub static KMOV_FROM_INTEGER: Form = on_masks("kmovq", F2, 0x92, W1).unary();
pub static KMOV_TO_INTEGER: BySize = [
    top_bits(on_masks("kmovb", P66, 0x93, W0)),
    top_bits(on_masks("kmovw", Np, 0x93, W0)),
    top_bits(on_masks("kmovd", F2, 0x93, W0)),
    top_bits(on_masks("kmovq", F2, 0x93, W1)),
];

// Conversions

/// To a float of 4 bytes and of 8, each from an integer of 4 and of 8; and back.
pub static VCVTSI2S: [[Form; 2]; 2] = [
    [Form::simd("vcvtsi2ss", F3, X0F, 0x2a, W0).rm_bytes(4), Form::simd("vcvtsi2ss", F3, X0F, 0x2a, W1).rm_bytes(8)],
    [Form::simd("vcvtsi2sd", F2, X0F, 0x2a, W0).rm_bytes(4), Form::simd("vcvtsi2sd", F2, X0F, 0x2a, W1).rm_bytes(8)],
];
pub static VCVTTS2SI: [[Form; 2]; 2] = {
    const fn to_integer(name: &'static str, prefix: Prefix, wide: Wide, bytes: u8) -> Form {
        Form::simd(name, prefix, X0F, 0x2c, wide).unary().gives(Integer).rm_bytes(bytes)
    }
    [
        [to_integer("vcvttss2si", F3, W0, 4), to_integer("vcvttss2si", F3, W1, 4)],
        [to_integer("vcvttsd2si", F2, W0, 8), to_integer("vcvttsd2si", F2, W1, 8)],
    ]
};

/// Its size is that of the wider side.
pub fn conversion(op: CastOp, from: Scalar, to: Scalar) -> &'static Form {
    use CastOp::*;
    use Scalar::*;
    macro_rules! forms {
        ($($op:ident $from:ident $to:ident: $name:literal $prefix:ident $map:ident $opcode:literal $wide:ident;)*) => {
            match (op, from, to) {
                $(($op, $from, $to) => &const {
                    let form = Form::simd($name, $prefix, $map, $opcode, $wide).unary();
                    match ($to, $from.bytes() as u8, $to.bytes() as u8) {
                        (F16, ..) => form.reversed().narrow(RmShare(2)).immediate(),
                        (_, from, to) if from < to => form.narrow(RmShare(to / from)),
                        (_, from, to) if from > to => form.narrow(RegHalf),
                        _ => form,
                    }
                },)*
                _ => unreachable!("no instruction does {op:?} from {from:?} to {to:?}"),
            }
        };
    }
    forms! {
        SignExtend I8 I16: "vpmovsxbw" P66 X38 0x20 W0;
        SignExtend I8 I32: "vpmovsxbd" P66 X38 0x21 W0;
        SignExtend I8 I64: "vpmovsxbq" P66 X38 0x22 W0;
        SignExtend I16 I32: "vpmovsxwd" P66 X38 0x23 W0;
        SignExtend I16 I64: "vpmovsxwq" P66 X38 0x24 W0;
        SignExtend I32 I64: "vpmovsxdq" P66 X38 0x25 W0;
        ZeroExtend I8 I16: "vpmovzxbw" P66 X38 0x30 W0;
        ZeroExtend I8 I32: "vpmovzxbd" P66 X38 0x31 W0;
        ZeroExtend I8 I64: "vpmovzxbq" P66 X38 0x32 W0;
        ZeroExtend I16 I32: "vpmovzxwd" P66 X38 0x33 W0;
        ZeroExtend I16 I64: "vpmovzxwq" P66 X38 0x34 W0;
        ZeroExtend I32 I64: "vpmovzxdq" P66 X38 0x35 W0;
        FloatResize F16 F32: "vcvtph2ps" P66 X38 0x13 W0;
        FloatResize F32 F16: "vcvtps2ph" P66 X3A 0x1d W0;
        FloatResize F32 F64: "vcvtps2pd" Np X0F 0x5a W0;
        FloatResize F64 F32: "vcvtpd2ps" P66 X0F 0x5a InEvex;
        SignedToFloat I32 F32: "vcvtdq2ps" Np X0F 0x5b W0;
        SignedToFloat I32 F64: "vcvtdq2pd" F3 X0F 0xe6 W0;
        SignedToFloat I64 F32: "vcvtqq2ps" Np X0F 0x5b W1;
        SignedToFloat I64 F64: "vcvtqq2pd" F3 X0F 0xe6 W1;
        UnsignedToFloat I32 F32: "vcvtudq2ps" F2 X0F 0x7a W0;
        UnsignedToFloat I32 F64: "vcvtudq2pd" F3 X0F 0x7a W0;
        UnsignedToFloat I64 F32: "vcvtuqq2ps" F2 X0F 0x7a W1;
        UnsignedToFloat I64 F64: "vcvtuqq2pd" F3 X0F 0x7a W1;
        FloatToSigned F32 I32: "vcvttps2dq" F3 X0F 0x5b W0;
        FloatToSigned F32 I64: "vcvttps2qq" P66 X0F 0x7a W0;
        FloatToSigned F64 I32: "vcvttpd2dq" P66 X0F 0xe6 InEvex;
        FloatToSigned F64 I64: "vcvttpd2qq" P66 X0F 0x7a W1;
        FloatToUnsigned F32 I32: "vcvttps2udq" Np X0F 0x78 W0;
        FloatToUnsigned F32 I64: "vcvttps2uqq" P66 X0F 0x78 W0;
        FloatToUnsigned F64 I32: "vcvttpd2udq" Np X0F 0x78 W1;
        FloatToUnsigned F64 I64: "vcvttpd2uqq" P66 X0F 0x78 W1;
    }
}
