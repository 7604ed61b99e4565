//! The macros that exist before the source starts. Their text is only cut into tokens if they are used.

use super::Preprocessor;
use super::expand::escape_into;
use super::macros::{Definition, Macro, Special, parse_body};
use super::queries::Query;
use crate::Options;
use crate::diagnostics::Stop;
use crate::dialect::Gate;
use crate::lexer::Lexer;
use crate::options::{MacroOption, Version};
use crate::source::{Origin, Text};
use crate::symbols::Symbol;
use crate::token::{Kind, Token};
use cranecl_ir::ApiVersion;
use std::rc::Rc;

/// Each line has a macro's name and its text. A line in brackets is a [`Gate`] for those after it.
/// A macro that stands for its own name is one of the checker's constants, so a program may declare that name itself.
/// The date and time are fixed, as C allows, so that a program binary gives the same kernel whenever it is loaded.
const TABLE: &str = include_str!("predefined.txt");

const SPECIAL: [(&str, Special); 17] = [
    ("__FILE__", Special::File),
    ("__FILE_NAME__", Special::FileName),
    ("__BASE_FILE__", Special::BaseFile),
    ("__INCLUDE_LEVEL__", Special::IncludeLevel),
    ("__LINE__", Special::Line),
    ("__COUNTER__", Special::Counter),
    ("_Pragma", Special::Pragma),
    ("__has_include", Special::Has(Query::Include)),
    ("__has_attribute", Special::Has(Query::Attribute)),
    ("__has_builtin", Special::Has(Query::Builtin)),
    ("__has_feature", Special::Has(Query::Feature)),
    ("__has_extension", Special::Has(Query::Extension)),
    ("__is_identifier", Special::Has(Query::IsIdentifier)),
    ("__has_include_next", Special::Has(Query::Nothing)),
    ("__has_c_attribute", Special::Has(Query::Nothing)),
    ("__has_declspec_attribute", Special::Has(Query::Nothing)),
    ("__has_warning", Special::Has(Query::Nothing)),
];

const FUNCTION_LIKE: &str = "\
#define __kernel_exec(X, typen) __kernel __attribute__((work_group_size_hint(X, 1, 1), vec_type_hint(typen)))
#define kernel_exec(X, typen) __kernel_exec(X, typen)
";
const FUNCTION_LIKE_2_0: &str = "#define ATOMIC_VAR_INIT(value) (value)";

/// The directives that `-D` and `-U` stand for.
pub fn command_line(options: &Options) -> String {
    let directive = |option: &MacroOption| match option {
        MacroOption::Define { name, body } => format!("#define {name} {body}"),
        MacroOption::Undefine(name) => format!("#undef {name}"),
    };
    // The comment keeps a final backslash from joining two lines.
    options.macros.iter().map(|option| directive(option).replace(['\n', '\r'], " ") + " /**/\n").collect()
}

impl Preprocessor<'_> {
    pub(super) fn predefine(&mut self) -> Result<(), Stop> {
        let (device, options) = (self.input.device, self.input.options);
        let version = self.dialect.version;
        for (name, special) in SPECIAL {
            self.set_predefined(name, Definition::Special(special));
        }
        let mut applies = true;
        for line in TABLE.lines() {
            if let Some(needed) = line.strip_prefix('[') {
                applies =
                    Gate::parse(needed.trim_end_matches(']')).is_some_and(|gate| self.dialect.lack(&gate).is_none());
            } else if let Some((name, text)) = line.split_once(' ').filter(|_| applies) {
                self.set_predefined(name, Definition::Predefined(text));
            }
        }
        let features = device.language_features().filter(|_| version >= Version::V2_0);
        for feature in device.extensions().chain(features) {
            self.set_predefined(feature.name(), Definition::Predefined("1"));
        }
        let api_version = match device.version {
            ApiVersion::V1_2 => "120",
            ApiVersion::V3_0 => "300",
            ApiVersion::V3_1 => "310",
        };
        self.set_predefined("__OPENCL_VERSION__", Definition::Predefined(api_version));
        if options.fast_relaxed_math {
            self.set_predefined("__FAST_RELAXED_MATH__", Definition::Predefined("1"));
        }
        let finite = u8::from(options.finite_math_only);
        let text = format!("#define __OPENCL_C_VERSION__ {}\n#define __FINITE_MATH_ONLY__ {finite}\n", version.0);
        let newer = if version >= Version::V2_0 { FUNCTION_LIKE_2_0 } else { "" };
        self.read_text("<built-in>", (text + FUNCTION_LIKE + newer).as_bytes()).map(drop)
    }

    fn set_predefined(&mut self, name: &str, definition: Definition) {
        let name = self.sources.symbols.intern(name.as_bytes());
        self.macros[name].definition = Some(definition);
    }

    pub(super) fn load_predefined(&mut self, name: Symbol, text: &str) -> Rc<Macro> {
        let text = Rc::new(Text::new(text.as_bytes()).expect("the table is ASCII"));
        let mut lexer = Lexer::new(text.bytes.clone(), self.sources.add("<built-in>", text, None));
        let tokens = std::iter::repeat_with(|| lexer.next(&mut self.sources.symbols));
        let tokens: Vec<Token> = tokens.take_while(|token| !token.is_end()).collect();
        let body = parse_body(&tokens, None, None).expect("the table has no '##'");
        let loaded = Rc::new(Macro { origin: tokens[0].origin, parameters: None, is_variadic: false, body });
        self.macros[name].definition = Some(Definition::Macro(loaded.clone()));
        loaded
    }

    pub(super) fn number_token(&mut self, value: u32, origin: Origin) -> Token {
        Token::new(Kind::Number, self.sources.symbols.intern(value.to_string().as_bytes()), origin)
    }

    fn string_token(&mut self, text: &[u8], origin: Origin) -> Result<Token, Stop> {
        self.count_steps(text.len(), origin)?;
        let mut literal = vec![b'"'];
        escape_into(text, &mut literal);
        literal.push(b'"');
        Ok(Token::new(Kind::String, self.sources.symbols.intern(&literal), origin))
    }

    pub(super) fn expand_special(&mut self, special: Special, name: Token) -> Result<(), Stop> {
        let origin = name.origin;
        let here = self.sources.coordinates(self.sources.root(origin));
        let token = match special {
            Special::Pragma => return self.pragma_operator(name),
            Special::File | Special::FileName => {
                let path = self.sources.symbols.bytes(here.file).to_owned();
                let name = path.rsplit(|byte| b"/\\".contains(byte)).next().filter(|_| special == Special::FileName);
                self.string_token(name.unwrap_or(&path), origin)?
            }
            Special::BaseFile => self.string_token(self.input.name.as_bytes(), origin)?,
            Special::IncludeLevel => self.number_token(self.files.depth(), origin),
            Special::Line => self.number_token(here.line, origin),
            Special::Counter => {
                self.counter += 1;
                self.number_token(self.counter - 1, origin)
            }
            Special::Has(query) => {
                let holds = self.answer(query, name)?;
                self.number_token(holds.into(), origin)
            }
        };
        self.pending.push(Token { spaced: name.spaced, ..token });
        Ok(())
    }
}
