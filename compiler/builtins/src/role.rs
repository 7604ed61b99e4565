//! Gives the library's functions their roles, by their symbols. Nothing else looks at a built-in's name.

use cranecl_ir::{AtomicOp, Copied, ImageKind, Role, SourceLane};

pub fn of(symbol: &str) -> Option<Role> {
    let (name, params) = symbol.split_once('(')?;
    let first = params.split([',', ')']).next()?;
    if let Some((_, kind)) = ImageKind::NAMED.into_iter().find(|(image, _)| first.ends_with(image)) {
        return Some(match name {
            "read_imagef" | "read_imageh" | "read_imagei" | "read_imageui" => Role::ReadImage(kind),
            "write_imagef" | "write_imageh" | "write_imagei" | "write_imageui" => Role::WriteImage(kind),
            _ if name.starts_with("intel_sub_group_block_") => Role::ImageBlock,
            _ => Role::UseImage,
        });
    }
    Some(match name {
        "select" => Role::Select,
        "bitselect" => Role::BitSelect,
        "mul24" | "mad24" => Role::Product24 { is_signed: first.starts_with("int") },
        "atomic_cmpxchg" | "atom_cmpxchg" => Role::CompareAndSwap,
        "atomic_work_item_fence" => Role::Fence,
        "async_work_group_copy" | "async_work_group_strided_copy" => {
            Role::StartCopy(if first.ends_with("3*") { Copied::Triples } else { Copied::Numbers })
        }
        "async_work_group_copy_2D2D" | "async_work_group_copy_3D3D" => Role::StartCopy(Copied::Bytes),
        "async_work_group_copy_fence" => Role::OrderCopies,
        "wait_group_events" => Role::AwaitCopies,
        "sub_group_shuffle"
        | "intel_sub_group_shuffle"
        | "sub_group_broadcast"
        | "intel_sub_group_broadcast"
        | "sub_group_non_uniform_broadcast" => Role::Shuffle(SourceLane::Given),
        "sub_group_clustered_rotate" => Role::Shuffle(SourceLane::AboveInCluster),
        "sub_group_shuffle_xor" | "intel_sub_group_shuffle_xor" => Role::Shuffle(SourceLane::Xor),
        "sub_group_shuffle_up" => Role::Shuffle(SourceLane::Below),
        "sub_group_shuffle_down" => Role::Shuffle(SourceLane::Above),
        "intel_sub_group_shuffle_up" => Role::Shuffle(SourceLane::CyclicBelow),
        "intel_sub_group_shuffle_down" | "sub_group_rotate" => Role::Shuffle(SourceLane::CyclicAbove),
        "pixel_bytes" => Role::PixelBytes,
        "work_group_barrier" => return None,
        // Their barriers do order memory: one work-item reserves and commits for all.
        _ if name.ends_with("_pipe") => return None,
        _ if let Some(to) = name.strip_prefix("convert_") => {
            let is_to_float = ["half", "float", "double"].iter().any(|float| to.starts_with(float));
            (!is_to_float && !to.contains("_sat")).then_some(Role::Conversion { is_signed: !to.starts_with('u') })?
        }
        _ if name.starts_with("work_group_") => Role::WorkGroupCollective,
        _ if name.starts_with("intel_sub_group_block_") => Role::SubGroupCollective,
        _ => return atomic(name.strip_prefix("atomic_")?),
    })
}

/// A float's operation counts as an integer's, and an unsigned one as signed.
fn atomic(name: &str) -> Option<Role> {
    let (op, operands) = match name.trim_end_matches("_explicit") {
        "load" => (AtomicOp::Load, 1),
        "store" => (AtomicOp::Store, 2),
        "exchange" => (AtomicOp::Exchange, 2),
        "flag_test_and_set" => (AtomicOp::Exchange, 1),
        "flag_clear" => (AtomicOp::Store, 1),
        "compare_exchange_strong" | "compare_exchange_weak" => (AtomicOp::CompareExchange, 3),
        "fetch_add" => (AtomicOp::Add, 2),
        "fetch_sub" => (AtomicOp::Sub, 2),
        "fetch_and" => (AtomicOp::And, 2),
        "fetch_or" => (AtomicOp::Or, 2),
        "fetch_xor" => (AtomicOp::Xor, 2),
        "fetch_min" => (AtomicOp::SMin, 2),
        "fetch_max" => (AtomicOp::SMax, 2),
        _ => return None,
    };
    Some(Role::Atomic { op, operands })
}
