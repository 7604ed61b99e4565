//! `__has_builtin` and the other questions that a source can ask about its compiler.

use super::Preprocessor;
use crate::check::Intrinsic;
use crate::diagnostics::Stop;
use crate::syntax::AttributeKind;
use crate::token::{KEYWORDS, Token};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Query {
    Include,
    Attribute,
    Builtin,
    Feature,
    Extension,
    IsIdentifier,
    /// About what only other compilers have.
    Nothing,
}

/// Those that only advise a compiler, so that ignoring them is to support them.
const ADVISORY_ATTRIBUTES: &str = "\
    annotate artificial assume_aligned cold const convergent deprecated fallthrough flatten format hot leaf may_alias \
    nodebug noduplicate noescape nomerge nonnull noreturn nosvm nothrow opencl_unroll_hint optnone pure \
    returns_nonnull unused used visibility warn_unused_result";
const FEATURES: &str = "\
    attribute_deprecated_with_message attribute_ext_vector_type attribute_overloadable attribute_unused_on_fields \
    enumerator_attributes nullability";
/// Each of [`FEATURES`] is one too.
const EXTENSIONS: &str = "\
    c_alignas c_alignof c_attributes c_fixed_enum c_generic_selections c_static_assert cxx_binary_literals \
    cxx_fixed_enum overloadable_unmarked";

impl Preprocessor<'_> {
    pub(super) fn answer(&mut self, query: Query, name: Token) -> Result<bool, Stop> {
        let mut operand = self.read_operand(name)?;
        let mut range = 0..operand.len();
        if matches!(query, Query::Include | Query::Attribute) {
            range = self.expand_range(name, &mut operand, range)?;
        }
        let bytes = self.spell_all(&operand[range]);
        let text = &*String::from_utf8_lossy(&bytes);
        let plain = text.strip_prefix("__").and_then(|text| text.strip_suffix("__")).unwrap_or(text);
        let is_in = |list: &str| list.split(' ').any(|known| known == plain);
        let is_keyword = || KEYWORDS.iter().any(|keyword| keyword.0 == text);
        Ok(match query {
            Query::Include => self.find_header(&bytes, name.origin)?.is_some(),
            Query::Attribute => AttributeKind::named(&bytes).is_some() || is_in(ADVISORY_ATTRIBUTES),
            Query::Builtin => {
                (text.starts_with("__builtin_") && is_keyword())
                    || Intrinsic::named(text).is_some()
                    || (text.starts_with("__") && self.input.builtins.has_name(text))
            }
            Query::Feature => is_in(FEATURES),
            Query::Extension => is_in(FEATURES) || is_in(EXTENSIONS),
            Query::IsIdentifier => !is_keyword(),
            Query::Nothing => false,
        })
    }
}
