//! Work-items that wait at cross-lane operations, and which of them go on together.

use super::work_item::WorkItem;
use std::collections::BTreeMap;

pub(super) struct Meetings<'a, 'r> {
    sub_group_size: u8,
    /// By sub-group, each with its progress.
    waiting: BTreeMap<u64, Vec<(Vec<u64>, WorkItem<'a, 'r>)>>,
}

impl<'a, 'r> Meetings<'a, 'r> {
    pub fn new(sub_group_size: u8) -> Self {
        Self { sub_group_size, waiting: BTreeMap::new() }
    }

    pub fn add(&mut self, item: WorkItem<'a, 'r>) {
        self.waiting.entry(item.id / u64::from(self.sub_group_size)).or_default().push((item.progress(), item));
    }

    /// Does the earliest operation of each sub-group that has no work-item among the `running`, since nobody else can
    /// come to it. Gives the work-items that may go on, if any.
    pub fn hold_due(&mut self, running: impl Iterator<Item = u64> + Clone) -> Option<Vec<WorkItem<'a, 'r>>> {
        let mut met = Vec::new();
        for (&sub_group, waiting) in &mut self.waiting {
            if running.clone().any(|id| id / u64::from(self.sub_group_size) == sub_group) {
                continue;
            }
            let Some(earliest) = waiting.iter().map(|(progress, _)| progress).min().cloned() else { continue };
            let first = met.len();
            met.extend(waiting.extract_if(.., |(progress, _)| *progress == earliest).map(|(_, item)| item));
            met[first..].sort_by_key(|item| item.id);
            hold(&mut met[first..], self.sub_group_size);
        }
        (!met.is_empty()).then_some(met)
    }
}

/// Does the operation at which these lanes of one sub-group wait.
pub(super) fn hold(active: &mut [WorkItem], sub_group_size: u8) {
    let lane = |item: &WorkItem| (item.id % u64::from(sub_group_size)) as usize;
    let mut operands = vec![None; sub_group_size.into()];
    active.iter().for_each(|item| operands[lane(item)] = Some(item.meeting().2));
    let (operation, ty, _) = active[0].meeting();
    let results = operation.evaluate(ty, &operands);
    active.iter_mut().for_each(|item| item.leave_meeting(results[lane(item)]));
}
