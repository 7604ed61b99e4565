// Votes and ballots. No sub-group has more than 64 lanes, so a ballot is a `ulong` here.

NEEDS_SUB_GROUPS
int sub_group_any(int predicate) { return __ir_whole_ballot(predicate) != 0; }
int sub_group_all(int predicate) { return __ir_whole_ballot(!predicate) == 0; }
END_NEEDS

static uint first_active_lane(void) { return __ir_ctz(__ir_any_ballot(1)); }

#pragma needs cl_khr_subgroup_non_uniform_vote

int sub_group_elect(void) { return get_sub_group_local_id() == first_active_lane(); }
int sub_group_non_uniform_any(int predicate) { return __ir_any_ballot(predicate) != 0; }
int sub_group_non_uniform_all(int predicate) { return __ir_any_ballot(!predicate) == 0; }

#define ALL_EQUAL(T) \
    int sub_group_non_uniform_all_equal(T x) { \
        return sub_group_non_uniform_all(x == __ir_any_shuffle(x, first_active_lane())); \
    }
EACH_LANE_TYPE(ALL_EQUAL)

#pragma needs end

#pragma needs cl_khr_subgroup_ballot

static ulong ballot_bits(uint4 ballot) { return ballot.x | (ulong)ballot.y << 32; }
static uint4 ballot_of(ulong bits) { return (uint4)((uint)bits, (uint)(bits >> 32), 0u, 0u); }

static ulong lanes_up_to(uint lane) { return (2ul << lane) - 1; }
static ulong lanes_below(uint lane) { return (1ul << lane) - 1; }
static ulong all_lanes(void) { return lanes_up_to(get_max_sub_group_size() - 1); }

uint4 sub_group_ballot(int predicate) { return ballot_of(__ir_any_ballot(predicate)); }

int sub_group_ballot_bit_extract(uint4 ballot, uint index) {
    return pick(index < 64, ballot_bits(ballot), ballot_bits(ballot.zwzw)) >> index & 1;
}

int sub_group_inverse_ballot(uint4 ballot) { return ballot_bits(ballot) >> get_sub_group_local_id() & 1; }
uint sub_group_ballot_bit_count(uint4 ballot) { return popcount(ballot_bits(ballot) & all_lanes()); }
uint sub_group_ballot_find_lsb(uint4 ballot) { return __ir_ctz(ballot_bits(ballot) & all_lanes()); }
uint sub_group_ballot_find_msb(uint4 ballot) { return 63 - clz(ballot_bits(ballot) & all_lanes()); }

// Counting is cheaper in lanes of 32 bits.
static uint count_among(uint4 ballot, uint4 lanes) { return popcount(ballot.x & lanes.x) + popcount(ballot.y & lanes.y); }

uint4 get_sub_group_eq_mask(void) { return ballot_of(1ul << get_sub_group_local_id()); }
uint4 get_sub_group_le_mask(void) { return ballot_of(lanes_up_to(get_sub_group_local_id())); }
uint4 get_sub_group_lt_mask(void) { return ballot_of(lanes_below(get_sub_group_local_id())); }
uint4 get_sub_group_ge_mask(void) { return ballot_of(all_lanes() & ~lanes_below(get_sub_group_local_id())); }
uint4 get_sub_group_gt_mask(void) { return ballot_of(all_lanes() & ~lanes_up_to(get_sub_group_local_id())); }

uint sub_group_ballot_inclusive_scan(uint4 ballot) { return count_among(ballot, get_sub_group_le_mask()); }
uint sub_group_ballot_exclusive_scan(uint4 ballot) { return count_among(ballot, get_sub_group_lt_mask()); }

#pragma needs end
