//! Reading a module's files, globals and function headers.

use super::names::{Named, parse_type};
use super::parse_body::BodyParser;
use super::tokens::{Line, ParseError, Parsed, Symbol, hexadecimal_byte, lines};
use crate::*;
use rustc_hash::FxHashMap;
use std::iter::Peekable;
use std::str::FromStr;

/// Every function and global of the text. They may be used before they are defined.
#[derive(Default)]
pub(super) struct Symbols {
    functions: FxHashMap<Symbol, FunctionId>,
    globals: FxHashMap<Symbol, GlobalId>,
}

impl Symbols {
    fn of(text: &str) -> Parsed<Self> {
        let mut symbols = Self::default();
        for mut line in lines(text) {
            match line.word() {
                Ok("function" | "kernel") if line.starts_with("@") => define(&mut symbols.functions, &mut line)?,
                Ok("global") if line.starts_with("@") => define(&mut symbols.globals, &mut line)?,
                _ => {}
            }
        }
        Ok(symbols)
    }

    pub fn function(&self, line: &mut Line) -> Parsed<FunctionId> {
        look_up(&self.functions, line)
    }

    pub fn global(&self, line: &mut Line) -> Parsed<GlobalId> {
        look_up(&self.globals, line)
    }
}

fn define<Id: EntityRef>(symbols: &mut FxHashMap<Symbol, Id>, line: &mut Line) -> Parsed<()> {
    let symbol = line.symbol()?;
    match symbols.insert(symbol.clone(), Id::new(symbols.len())) {
        Some(_) => line.error(format!("{symbol} is defined twice")),
        None => Ok(()),
    }
}

fn look_up<Id: Copy>(symbols: &FxHashMap<Symbol, Id>, line: &mut Line) -> Parsed<Id> {
    let symbol = line.symbol()?;
    symbols.get(&symbol).map_or_else(|| line.error(format!("{symbol} is not defined")), |&id| Ok(id))
}

impl FromStr for Module {
    type Err = ParseError;

    fn from_str(text: &str) -> Parsed<Self> {
        let symbols = Symbols::of(text)?;
        let mut module = Self::default();
        let mut lines = lines(text).peekable();
        while let Some(mut line) = lines.next() {
            match line.word()? {
                "file" => _ = module.files.push(line.string()?),
                "global" => _ = module.globals.push(global(&mut line, &symbols)?),
                "function" => _ = module.functions.push(function(false, &mut line, &mut lines, &symbols)?),
                "kernel" => _ = module.functions.push(function(true, &mut line, &mut lines, &symbols)?),
                other => {
                    return line.error(format!("expected `file`, `global`, `function` or `kernel`, not `{other}`"));
                }
            }
            line.end()?;
        }
        Ok(module)
    }
}

fn global(line: &mut Line, symbols: &Symbols) -> Parsed<Global> {
    Ok(Global {
        name: line.symbol()?.name,
        space: line.named("an address space")?,
        linkage: line.take_with(Linkage::from_name).unwrap_or(Linkage::External),
        bytes: line.field("bytes")?,
        align: line.field("align")?,
        initialiser: if line.take("=") { Some(initialiser(line, symbols)?) } else { None },
    })
}

fn initialiser(line: &mut Line, symbols: &Symbols) -> Parsed<Initialiser> {
    let Some(bytes) = line.string()?.as_bytes().chunks(2).map(hexadecimal_byte).collect() else {
        return line.error("an initialiser is pairs of hexadecimal digits".into());
    };
    let mut addresses = Vec::new();
    while line.take(",") {
        let offset = line.number()?;
        line.expect(":")?;
        addresses.push((offset, symbols.global(line)?));
    }
    Ok(Initialiser { bytes, addresses })
}

/// `name: type`, or a type alone.
pub(super) fn param<'a>(line: &mut Line<'a>) -> Parsed<(&'a str, Type)> {
    if let Some(ty) = line.take_with(parse_type) {
        return Ok(("", ty));
    }
    let name = line.word()?;
    line.expect(":")?;
    Ok((name, line.ty()?))
}

fn function<'a>(
    is_kernel: bool,
    header: &mut Line<'a>,
    lines: &mut Peekable<impl Iterator<Item = Line<'a>>>,
    symbols: &Symbols,
) -> Parsed<Function> {
    let name = header.symbol()?.name;
    let params = header.parenthesised(param)?;
    let results = if header.take("->") { header.list(Line::ty)? } else { Vec::new() };
    Ok(Function {
        name,
        signature: Signature { params: params.iter().map(|&(_, ty)| ty).collect(), results },
        linkage: header.take_with(Linkage::from_name).unwrap_or(Linkage::External),
        inline: header.take_with(InlineHint::from_name).unwrap_or_default(),
        role: None,
        location: header.location()?,
        kernel: if is_kernel { Some(kernel_info(&params, lines, symbols)?) } else { None },
        body: if header.take("{") { Some(BodyParser::parse(*header, &params, lines, symbols)?) } else { None },
    })
}

fn kernel_info<'a>(
    params: &[(&str, Type)],
    lines: &mut Peekable<impl Iterator<Item = Line<'a>>>,
    symbols: &Symbols,
) -> Parsed<KernelInfo> {
    let mut info = KernelInfo::default();
    while let Some(mut line) = lines.peek().copied() {
        match line.word() {
            Ok("param") => info.params.push(kernel_param(&mut line)?),
            Ok("required_sub_group_size") => info.required_sub_group_size = Some(line.number()?),
            Ok("allows_non_uniform_groups") => info.allows_non_uniform_groups = true,
            Ok("attributes") => info.attributes = line.string()?,
            Ok("enqueued_as") => {
                let tag = symbols.global(&mut line)?;
                info.block = Some(BlockInfo { tag, offsets: line.parenthesised(Line::number)? });
            }
            Ok("required_group_size") => {
                info.required_group_size = Some([line.number()?, line.field(",")?, line.field(",")?]);
            }
            _ => break,
        }
        line.end()?;
        lines.next();
    }
    if info.params.is_empty() {
        info.params = params.iter().map(|&(name, ty)| plain_kernel_param(name, ty)).collect();
    }
    Ok(info)
}

fn plain_kernel_param(name: &str, ty: Type) -> KernelParam {
    let kind = match ty.scalar {
        Scalar::Pointer(space) => ParamKind::Pointer(space),
        _ => ParamKind::Value { bytes: ty.bytes().next_power_of_two() },
    };
    KernelParam {
        name: name.into(),
        type_name: ty.to_string(),
        kind,
        is_const: false,
        is_restrict: false,
        is_volatile: false,
        handle: None,
    }
}

fn kernel_param(line: &mut Line) -> Parsed<KernelParam> {
    Ok(KernelParam {
        name: line.string()?,
        type_name: line.string()?,
        kind: match line.word()? {
            "value" => ParamKind::Value { bytes: line.field("bytes")? },
            "aggregate" => ParamKind::Aggregate { bytes: line.field("bytes")?, align: line.field("align")? },
            "pointer" => ParamKind::Pointer(line.named("an address space")?),
            "image" => ParamKind::Image(line.named("a kind of image")?, line.named("an image's access")?),
            "sampler" => ParamKind::Sampler,
            other => return line.error(format!("`{other}` is no kind of parameter")),
        },
        is_const: line.keyword("const"),
        is_restrict: line.keyword("restrict"),
        is_volatile: line.keyword("volatile"),
        handle: match line.keyword("pipe") {
            true => Some(HandleKind::Pipe(line.named("a pipe's access")?)),
            false => line.keyword("queue").then_some(HandleKind::Queue),
        },
    })
}
