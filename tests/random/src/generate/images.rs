//! Reading images anywhere, and writing each work-item's own pixel.

use super::expression::Want;
use super::{Feature, Generator, Shape, Spread};
use crate::tree::Node;
use crate::types::{Class, FLOAT, INT, Type, UINT};

/// A type of image.
#[derive(Clone, Copy)]
pub(super) struct Form {
    pub name: &'static str,
    coordinates: usize,
}

const FORMS: [Form; 5] = [
    Form { name: "image1d_t", coordinates: 1 },
    Form { name: "image2d_t", coordinates: 2 },
    Form { name: "image2d_t", coordinates: 2 },
    Form { name: "image2d_array_t", coordinates: 4 },
    Form { name: "image3d_t", coordinates: 4 },
];

/// The first two suit any image and coordinates, and the third any image.
const SAMPLERS: [&str; 5] = [
    "CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST",
    "CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST",
    "CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST | CLK_NORMALIZED_COORDS_TRUE",
    "CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR",
    "CLK_ADDRESS_MIRRORED_REPEAT | CLK_FILTER_LINEAR | CLK_NORMALIZED_COORDS_TRUE",
];

impl Generator {
    /// Gives the samplers' definitions.
    pub(super) fn declare_images(&mut self) -> Vec<Node> {
        let [read, written] = [(); 2].map(|()| self.pick(&[FLOAT, FLOAT, INT, UINT]));
        let picture = Shape::Picture(read, self.pick(&FORMS));
        self.declare(&format!("{read}_picture"), picture, Spread::Uniform, false);
        self.declare(&format!("{written}_canvas"), Shape::Canvas(written), Spread::Varying, false);
        let define = |(number, bits)| Node::line(format!("constant sampler_t sampler{number} = {bits};"), []);
        SAMPLERS.into_iter().enumerate().map(define).collect()
    }

    /// The end of the name of an image function, and the type of its colours.
    fn colour(&mut self, channel: Type) -> (&'static str, Type) {
        let (suffix, lane) = match channel.class {
            Class::Signed => ("i", INT),
            Class::Unsigned => ("ui", UINT),
            Class::Float if self.has(Feature::Half) && self.chance(50) => ("h", crate::types::HALF),
            Class::Float => ("f", FLOAT),
        };
        (suffix, lane.with_lanes(4))
    }

    pub(super) fn pixel_read(&mut self, want: Want) -> Option<Node> {
        let (name, (channel, form)) =
            self.any_memory(|shape| if let Shape::Picture(ty, form) = *shape { Some((ty, form)) } else { None })?;
        let lane = self.pick(&[INT, FLOAT]);
        let sampler = match (lane.is_float(), channel.is_float()) {
            (true, true) if self.scope.is_in_kernel && self.chance(30) => "given_sampler".into(),
            (true, true) => format!("sampler{}", self.random.u8(..5)),
            (true, false) => format!("sampler{}", self.random.u8(..3)),
            (false, _) => format!("sampler{}", self.random.u8(..2)),
        };
        let coordinates = self.several(form.coordinates, |this| match this.random.u8(..4) {
            0 => this.operand(want.of(lane)),
            1 if want.spread == Spread::Varying => Node::fixed(format!("({lane})(gi % 45 - 2)"), []),
            _ => Node::fixed(format!("({lane})(($) * 0.4f - 1)"), [this.index(20, want.spread)]),
        });
        let ((suffix, ty), position) = (self.colour(channel), lane.with_lanes(form.coordinates));
        let text = format!("read_image{suffix}({name}, {sampler}, ({position})($))");
        Some(self.convert(Node::expression(ty, text, [Node::joined(", ", coordinates)]), ty, want.ty))
    }

    pub(super) fn pixel_write(&mut self) -> Option<Node> {
        let (name, channel) = self.any_memory(|shape| if let Shape::Canvas(ty) = *shape { Some(ty) } else { None })?;
        let ((suffix, ty), width) = (self.colour(channel), format!("get_image_width({name})"));
        let text = format!("write_image{suffix}({name}, (int2)(gi % {width}, gi / {width}), $);");
        Some(Node::line(text, [self.value(ty, Spread::Varying)]))
    }
}
