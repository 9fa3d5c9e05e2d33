//! The rules of legality that both instruction sets have.
//!
//! A target adds what only it has, and lowers what is custom here.

use lanewright_isel::legalize::{Action, Legality};
use lanewright_mir::Type;
use lanewright_mir::opcode::*;

use super::{INTEGERS, filling, vectors};

pub fn integers(rules: &mut Legality) {
    let (all, short) = (vectors(INTEGERS), vectors(&INTEGERS[..3]));
    let wide = [Type::I16, Type::I32, Type::I64].map(|lane| filling(128, lane));
    rules
        .of([G_ADD, G_SUB, G_AND, G_OR, G_XOR, G_SHL, G_LSHR, G_ASHR])
        .and([G_SADDSAT, G_UADDSAT, G_SSUBSAT, G_USUBSAT])
        .legal_for(&all);
    rules.of([G_MUL, G_SMIN, G_SMAX, G_UMIN, G_UMAX, G_UAVGCEIL, G_CTLZ, G_ABS]).legal_for(&short);
    rules.of([G_SMUL_HALVES, G_UMUL_HALVES]).legal_for(&wide);
    rules.of([G_CTPOP]).legal_for(&vectors(&INTEGERS[..1]));
    rules.of([G_BSWAP]).legal_for(&vectors(&INTEGERS[1..]));
    rules.of([G_MUL, G_CTPOP, G_ICMP]).custom_for(&all);
    rules.of([G_SMULH, G_UMULH]).custom_for(&short);
    rules.of(G_SMUL_HALVES.through(G_USUBO)).and(G_FSHL.through(G_BITREVERSE)).lower_for(&all);
    rules.of([G_SMULO, G_UMULO]).lower_for(&short);
    rules.of([G_LANE_BITS]).legal_for_pairs(&[Type::I32], &all);
}

/// One instruction doubles or halves the width of integer lanes.
pub fn extensions(rules: &mut Legality) {
    for bits in [8, 16, 32] {
        let narrow = filling(64, Type::int(bits));
        let wide = narrow.with_element(Type::int(2 * bits));
        rules.of([G_SEXT, G_ZEXT]).legal_for_pairs(&[wide], &[narrow]);
        rules.of([G_TRUNC]).legal_for_pairs(&[narrow], &[wide]);
    }
}

/// What only moves the lanes of the `held` vectors, in registers or to and from memory.
pub fn moves(rules: &mut Legality, held: &[Type]) {
    let (short, long) = by_size(held);
    rules.extending_loads = false;
    rules.segment_fields = 4;
    rules.of([G_LOAD, G_STORE, G_SPLAT_VECTOR]).legal_for(held);
    rules.of([G_MERGE_VALUES]).legal_for_pairs(&long, &short);
    rules.of([G_UNMERGE_VALUES]).for_pairs(&short, &long, Action::Custom);
    rules.of([G_SELECT]).legal_for_pairs(held, &vectors(INTEGERS)).custom_for(held);
    rules.of([G_SHUFFLE_VECTOR, G_INSERT_VECTOR_ELT]).custom_for(held);
    rules.of([G_EXTRACT_VECTOR_ELT]).for_pairs(&[], held, Action::Custom);
    rules
        .of(G_SEGMENT_LOAD2.through(G_SEGMENT_LOAD4))
        .and(G_SEGMENT_STORE2.through(G_SEGMENT_STORE4))
        .custom_for(held);
}

/// The vectors of 64 bits, and those of 128.
pub fn by_size(held: &[Type]) -> (Vec<Type>, Vec<Type>) {
    held.iter().partition(|ty| ty.min_bits() == 64)
}
