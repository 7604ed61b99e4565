//! Images against a direct reading of the specification's chapter on addressing, filtering and conversion.

mod format;
mod half;

use crate::lanes::Ty::{self, *};
use crate::lanes::{from_bytes, to_bytes};
use crate::program::{address, build, line, run};
use crate::random;
use cranecl_ir::{ImageDescriptor, Module, SamplerBits};
use fastrand::Rng;
use format::*;

struct Image {
    kind: Kind,
    order: Order,
    channel: Channel,
    size: [i64; 3],
    bytes: Vec<u8>,
}

impl Image {
    fn random(kind: Kind, order: Order, channel: Channel) -> Self {
        let size = [5, if kind.1 > 1 { 4 } else { 1 }, if kind.1 > 2 || kind.2 { 3 } else { 1 }];
        let order = if kind.is_depth() { DEPTH } else { order };
        let mut image = Self { kind, order, channel, size, bytes: Vec::new() };
        let mut rng = Rng::with_seed(3);
        let byte = |_| [0, 0xff, 0x7f, 0x80, rng.u8(..)][rng.usize(..8).min(4)];
        image.bytes = (0..image.offset([0, 0, size[2]])).map(byte).collect();
        image
    }

    fn pixel_bytes(&self) -> usize {
        self.order.1.len() * self.channel.1.bits() as usize / 8
    }

    /// Rows and layers are padded.
    fn offset(&self, [x, y, z]: [i64; 3]) -> usize {
        (x + (self.size[0] + 2) * (y + (self.size[1] + 1) * z)) as usize * self.pixel_bytes()
    }

    fn descriptor(&mut self) -> ImageDescriptor {
        let [width, height, layers] = self.size.map(|size| size as u32);
        let (row_pitch, layer_pitch) = (self.offset([0, 1, 0]) as u64, self.offset([0, 0, 1]) as u64);
        let (format, pixels) = (self.order.0 << 16 | self.channel.0, address(&mut self.bytes));
        ImageDescriptor { format, width, height, layers, row_pitch, layer_pitch, pixels }
    }

    fn stored(&self, at: [i64; 3]) -> Vec<u64> {
        if (0..3).any(|axis| !(0..self.size[axis]).contains(&at[axis])) {
            return vec![0; self.order.1.len()];
        }
        from_bytes(self.channel.1, &self.bytes[self.offset(at)..][..self.pixel_bytes()])
    }

    fn colour(&self, at: [i64; 3], name: char) -> f64 {
        let Some(index) = self.order.1.iter().position(|names| names.contains(name)) else {
            return if name == 'a' { 1.0 } else { 0.0 };
        };
        match self.channel.decode(self.stored(at)[index]) {
            value if !SRGB.contains(&self.order) || name == 'a' => value,
            value if value <= 0.04045 => value / 12.92,
            value => ((value + 0.055) / 1.055).powf(2.4),
        }
    }

    /// The pixels that a coordinate draws on along one axis, with their weights.
    fn taps(&self, sampler: u32, axis: usize, s: f64) -> Vec<(i64, f64)> {
        let size = self.size[axis];
        if axis >= self.kind.1 {
            return vec![((s.round_ties_even() as i64).clamp(0, size - 1), 1.0)];
        }
        let u = if sampler & SamplerBits::NORMALIZED_COORDS != 0 { s * size as f64 } else { s };
        let place = |i: i64| match sampler & 0xe {
            SamplerBits::ADDRESS_CLAMP => i,
            SamplerBits::ADDRESS_REPEAT => i.rem_euclid(size),
            SamplerBits::ADDRESS_MIRRORED_REPEAT => i.rem_euclid(2 * size).min((-1 - i).rem_euclid(2 * size)),
            _ => i.clamp(0, size - 1),
        };
        if sampler & SamplerBits::FILTER_LINEAR == 0 {
            return vec![(place(u.floor() as i64), 1.0)];
        }
        let below = (u - 0.5).floor();
        vec![(place(below as i64), below + 1.5 - u), (place(below as i64 + 1), u - 0.5 - below)]
    }

    fn sample(&self, sampler: u32, at: [f32; 4], name: char) -> f64 {
        let [xs, ys, zs] = [0, 1, 2].map(|axis| self.taps(sampler, axis, at[axis].into()));
        let row = |y: i64, z: i64| xs.iter().map(|&(x, weight)| weight * self.colour([x, y, z], name)).sum::<f64>();
        zs.iter().map(|&(z, weight)| weight * ys.iter().map(|&(y, weight)| weight * row(y, z)).sum::<f64>()).sum()
    }

    /// A kernel that reads at each of its coordinates. `sampler` is empty, or the argument with its comma.
    fn reader(&self, access: &str, sampler: &str, coordinates: Ty) -> Module {
        let ((colour, suffix), kind) = (self.channel.colour(), self.kind);
        build(&format!(
            "kernel void test(global {colour}4 *out, global float4 *at, {access} {} image, sampler_t sampler) {{
                size_t i = get_global_id(0);
                out[i] = read_image{suffix}(image, {sampler} convert_{coordinates}4(at[i]).{});
            }}",
            kind.0,
            kind.coordinate()
        ))
    }

    fn check_reads(&mut self, reader: &Module, sampler: u32, mut places: Vec<[f32; 4]>) {
        let mut colours = vec![[0u32; 4]; places.len()];
        let mut descriptor = [self.descriptor()];
        let arguments = [address(&mut colours), address(&mut places), address(&mut descriptor), sampler.into()];
        run(reader, line(places.len(), 1), &arguments);
        let Self { kind, order, channel, .. } = *self;
        for (at, colour) in places.into_iter().zip(colours) {
            for (name, lane) in "rgba".chars().zip(colour).take(if kind.is_depth() { 1 } else { 4 }) {
                let (found, wanted) = (channel.colour().0.number(lane.into()), self.sample(sampler, at, name));
                let tolerance = match channel.2 {
                    _ if sampler & SamplerBits::FILTER_LINEAR != 0 => 1e-5,
                    Meaning::Normalised if wanted.abs() != 1.0 => wanted.abs() * 1e-6,
                    _ => 0.0,
                };
                assert!(
                    (found - wanted).abs() <= tolerance || Double.same(found.to_bits(), wanted.to_bits()),
                    "{kind:?} {order:?} {channel:?} sampler {sampler:#x} at {at:?}: {name} is {found}, not {wanted}"
                );
            }
        }
    }

    /// Every pixel, and a margin around them.
    fn grid(&self) -> Vec<[f32; 4]> {
        let along = |axis: usize| if self.size[axis] > 1 { -1..=self.size[axis] } else { 0..=0 };
        let row = |y: i64, z: i64| along(0).map(move |x| [x, y, z, 0].map(|index| index as f32));
        along(2).flat_map(|z| along(1).flat_map(move |y| row(y, z))).collect()
    }

    fn check_writes(&mut self, access: &str) {
        let Self { kind, order, channel, .. } = *self;
        let (ty, suffix) = channel.colour();
        let writer = build(&format!(
            "kernel void test(global {ty}4 *colours, global float4 *at, {access} {} image) {{
                size_t i = get_global_id(0);
                write_image{suffix}(image, convert_int4(at[i]).{}, colours[i]{});
            }}",
            kind.0,
            kind.coordinate(),
            if kind.is_depth() { ".x" } else { "" }
        ));
        let (mut places, mut rng, mut wanted) = (self.grid(), Rng::with_seed(4), self.bytes.clone());
        let mut colours: Vec<_> = places.iter().map(|_| [(); 4].map(|()| random::lane(&mut rng, ty) as u32)).collect();
        for (place, colour) in places.iter().zip(&colours) {
            let mut at = [0, 1, 2].map(|axis| place[axis] as i64);
            if kind.2 {
                at[2] = at[2].clamp(0, self.size[2] - 1);
            }
            if (0..3).all(|axis| (0..self.size[axis]).contains(&at[axis])) {
                let source = |names: &&str| colour["rgba".find(&names[..1]).unwrap()].into();
                let lanes: Vec<_> = order.1.iter().map(source).map(|lane| channel.encode(lane)).collect();
                wanted[self.offset(at)..][..self.pixel_bytes()].copy_from_slice(&to_bytes(channel.1, &lanes));
            }
        }
        let mut descriptor = [self.descriptor()];
        run(&writer, line(places.len(), 1), &[address(&mut colours), address(&mut places), address(&mut descriptor)]);
        assert_eq!(self.bytes, wanted, "{kind:?} {order:?} {channel:?}");
    }
}

const ACCESSES: [&str; 3] = ["read_only", "write_only", "read_write"];
const BORDERED: u32 = SamplerBits::ADDRESS_CLAMP | SamplerBits::FILTER_NEAREST;

#[test]
fn every_format_is_read_and_written() {
    for (order, channel) in ORDERS.into_iter().flat_map(|order| CHANNELS.map(|channel| (order, channel))) {
        let mut image = Image::random(PLANE, order, channel);
        image.check_reads(&image.reader("read_only", "sampler,", Int), BORDERED, image.grid());
        image.check_writes("write_only");
    }
}

#[test]
fn every_srgb_level_is_made_linear() {
    for order in SRGB {
        let bytes = (0..=255).flat_map(|level: u8| [level, !level, level / 2, level]).collect();
        let mut image = Image { kind: PLANE, order, channel: UNORM_INT8, size: [256, 1, 1], bytes };
        image.check_reads(&image.reader("read_only", "sampler,", Int), BORDERED, image.grid());
    }
}

#[test]
fn every_kind_is_accessed_without_a_sampler() {
    for kind in KINDS.into_iter().chain([BUFFER]) {
        for channel in [UNORM_INT16, SIGNED_INT16, UNSIGNED_INT8].into_iter().take(if kind.is_depth() { 1 } else { 3 })
        {
            let mut image = Image::random(kind, RGBA, channel);
            for access in ["read_only", "read_write"] {
                image.check_reads(&image.reader(access, "", Int), BORDERED, image.grid());
            }
            image.check_writes("write_only");
            Image::random(kind, RGBA, channel).check_writes("read_write");
        }
    }
}

#[test]
fn every_sampler_addresses_every_kind() {
    let mut rng = Rng::with_seed(5);
    for (kind, order) in KINDS.into_iter().flat_map(|kind| [(kind, R), (kind, RGBA)]) {
        for channel in [UNORM_INT16, SIGNED_INT16, UNSIGNED_INT8].into_iter().take(if kind.is_depth() { 1 } else { 3 })
        {
            let mut image = Image::random(kind, order, channel);
            let by_floats = image.reader("read_only", "sampler,", Float);
            let filters = [SamplerBits::FILTER_NEAREST, SamplerBits::FILTER_LINEAR];
            for filter in filters.into_iter().take(if channel == UNORM_INT16 { 2 } else { 1 }) {
                // The repeating modes need normalised coordinates.
                for mode in [0, 1, 2, 3, 4, 5, 7, 9] {
                    let reach = if mode & SamplerBits::NORMALIZED_COORDS != 0 { 2.5 } else { 7.0 };
                    let places = (0..40).map(|_| [(); 4].map(|()| (random::unit(&mut rng) * reach) as f32)).collect();
                    image.check_reads(&by_floats, filter | mode, places);
                }
            }
            let by_ints = image.reader("read_only", "sampler,", Int);
            for mode in [SamplerBits::ADDRESS_CLAMP, SamplerBits::ADDRESS_CLAMP_TO_EDGE] {
                image.check_reads(&by_ints, SamplerBits::FILTER_NEAREST | mode, image.grid());
            }
        }
    }
}

#[test]
fn wild_coordinates_stay_inside_the_image() {
    let mut image = Image::random(KINDS[4], R, UNORM_INT8);
    image.bytes.fill(0);
    let reader = image.reader("read_only", "sampler,", Float);
    let mut places = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 3e9, -3e9, -1e-30].map(|s| [s; 4]);
    for sampler in (0..10).flat_map(|mode| [mode | SamplerBits::FILTER_NEAREST, mode | SamplerBits::FILTER_LINEAR]) {
        let (mut colours, mut descriptor) = ([[9f32; 4]; 6], [image.descriptor()]);
        let arguments = [address(&mut colours), address(&mut places), address(&mut descriptor), sampler.into()];
        run(&reader, line(6, 1), &arguments);
        assert_eq!(colours, [[0.0, 0.0, 0.0, 1.0]; 6], "{sampler:#x}");
    }
}

#[test]
fn queries_give_sizes_and_formats() {
    for (kind, access) in KINDS.into_iter().chain([BUFFER]).flat_map(|kind| ACCESSES.map(|access| (kind, access))) {
        let mut image = Image::random(kind, RGBA, UNORM_INT16);
        let queries = [
            ("width(image)", true, 5),
            ("channel_order(image)", true, image.order.0),
            ("channel_data_type(image)", true, UNORM_INT16.0),
            ("height(image)", kind.1 > 1, 4),
            ("dim(image).y", kind.1 > 1, 4),
            ("depth(image)", kind.1 > 2, 3),
            ("dim(image).z", kind.1 > 2, 3),
            ("array_size(image)", kind.2, 3),
        ];
        let (calls, wanted): (String, Vec<_>) = (queries.into_iter().filter(|&(_, applies, _)| applies))
            .map(|(query, _, answer)| (format!("*out++ = get_image_{query};"), answer))
            .unzip();
        let module = build(&format!("kernel void test(global uint *out, {access} {} image) {{ {calls} }}", kind.0));
        let (mut found, mut descriptor) = (vec![0u32; wanted.len()], [image.descriptor()]);
        run(&module, line(1, 1), &[address(&mut found), address(&mut descriptor)]);
        assert_eq!(found, wanted, "{access} {kind:?}");
    }
}
