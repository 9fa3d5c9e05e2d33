//! The names of system registers. Whether one may be read or written is not checked.

use lanewright_asm::Cursor;

/// All fields but the last, and the names in the order of that one.
#[rustfmt::skip]
const REGISTERS: &[(&str, &str)] = &[
    ("s2_0_c0_c2", "mdccint_el1 - mdscr_el1"),
    ("s2_0_c1_c0", "mdrar_el1 - - - oslar_el1"),
    ("s2_0_c1_c1", "- - - - oslsr_el1"),
    ("s2_0_c1_c3", "- - - - osdlr_el1"),
    ("s2_3_c0_c1", "mdccsr_el0"),
    ("s2_3_c0_c4", "dbgdtr_el0"),
    ("s3_0_c0_c0", "midr_el1 - - - - mpidr_el1 revidr_el1"),
    ("s3_0_c0_c1", "id_pfr0_el1 id_pfr1_el1 id_dfr0_el1 id_afr0_el1 id_mmfr0_el1 id_mmfr1_el1 id_mmfr2_el1 id_mmfr3_el1"),
    ("s3_0_c0_c2", "id_isar0_el1 id_isar1_el1 id_isar2_el1 id_isar3_el1 id_isar4_el1 id_isar5_el1 id_mmfr4_el1 id_isar6_el1"),
    ("s3_0_c0_c3", "mvfr0_el1 mvfr1_el1 mvfr2_el1"),
    ("s3_0_c0_c4", "id_aa64pfr0_el1 id_aa64pfr1_el1 id_aa64pfr2_el1 - id_aa64zfr0_el1 id_aa64smfr0_el1"),
    ("s3_0_c0_c5", "id_aa64dfr0_el1 id_aa64dfr1_el1 - - id_aa64afr0_el1 id_aa64afr1_el1"),
    ("s3_0_c0_c6", "id_aa64isar0_el1 id_aa64isar1_el1 id_aa64isar2_el1"),
    ("s3_0_c0_c7", "id_aa64mmfr0_el1 id_aa64mmfr1_el1 id_aa64mmfr2_el1 id_aa64mmfr3_el1"),
    ("s3_0_c1_c0", "sctlr_el1 actlr_el1 cpacr_el1 - - rgsr_el1 gcr_el1"),
    ("s3_0_c1_c2", "zcr_el1 - - - - - smcr_el1"),
    ("s3_0_c2_c0", "ttbr0_el1 ttbr1_el1 tcr_el1"),
    ("s3_0_c2_c1", "apiakeylo_el1 apiakeyhi_el1 apibkeylo_el1 apibkeyhi_el1"),
    ("s3_0_c2_c2", "apdakeylo_el1 apdakeyhi_el1 apdbkeylo_el1 apdbkeyhi_el1"),
    ("s3_0_c2_c3", "apgakeylo_el1 apgakeyhi_el1"),
    ("s3_0_c4_c0", "spsr_el1 elr_el1"),
    ("s3_0_c4_c1", "sp_el0"),
    ("s3_0_c4_c2", "spsel - currentel pan uao"),
    ("s3_0_c4_c6", "icc_pmr_el1"),
    ("s3_0_c5_c1", "afsr0_el1 afsr1_el1"),
    ("s3_0_c5_c2", "esr_el1"),
    ("s3_0_c6_c0", "far_el1"),
    ("s3_0_c7_c4", "par_el1"),
    ("s3_0_c9_c14", "- pmintenset_el1 pmintenclr_el1"),
    ("s3_0_c10_c2", "mair_el1"),
    ("s3_0_c10_c3", "amair_el1"),
    ("s3_0_c12_c0", "vbar_el1 rvbar_el1 rmr_el1"),
    ("s3_0_c12_c1", "isr_el1 disr_el1"),
    ("s3_0_c12_c8", "icc_iar0_el1 icc_eoir0_el1 icc_hppir0_el1 icc_bpr0_el1 icc_ap0r0_el1 icc_ap0r1_el1 icc_ap0r2_el1 icc_ap0r3_el1"),
    ("s3_0_c12_c9", "icc_ap1r0_el1 icc_ap1r1_el1 icc_ap1r2_el1 icc_ap1r3_el1"),
    ("s3_0_c12_c11", "- icc_dir_el1 - icc_rpr_el1 - icc_sgi1r_el1 icc_asgi1r_el1 icc_sgi0r_el1"),
    ("s3_0_c12_c12", "icc_iar1_el1 icc_eoir1_el1 icc_hppir1_el1 icc_bpr1_el1 icc_ctlr_el1 icc_sre_el1 icc_igrpen0_el1 icc_igrpen1_el1"),
    ("s3_0_c13_c0", "- contextidr_el1 - - tpidr_el1"),
    ("s3_0_c14_c1", "cntkctl_el1"),
    ("s3_1_c0_c0", "ccsidr_el1 clidr_el1 - - - - - aidr_el1"),
    ("s3_2_c0_c0", "csselr_el1"),
    ("s3_3_c0_c0", "- ctr_el0 - - - - - dczid_el0"),
    ("s3_3_c2_c4", "rndr rndrrs"),
    ("s3_3_c4_c2", "nzcv daif svcr - - dit ssbs tco"),
    ("s3_3_c4_c4", "fpcr fpsr"),
    ("s3_3_c9_c12", "pmcr_el0 pmcntenset_el0 pmcntenclr_el0 pmovsclr_el0 pmswinc_el0 pmselr_el0 pmceid0_el0 pmceid1_el0"),
    ("s3_3_c9_c13", "pmccntr_el0 pmxevtyper_el0 pmxevcntr_el0"),
    ("s3_3_c9_c14", "pmuserenr_el0 - - pmovsset_el0"),
    ("s3_3_c13_c0", "- - tpidr_el0 tpidrro_el0 - tpidr2_el0"),
    ("s3_3_c14_c0", "cntfrq_el0 cntpct_el0 cntvct_el0 - - cntpctss_el0 cntvctss_el0"),
    ("s3_3_c14_c2", "cntp_tval_el0 cntp_ctl_el0 cntp_cval_el0"),
    ("s3_3_c14_c3", "cntv_tval_el0 cntv_ctl_el0 cntv_cval_el0"),
    ("s3_3_c14_c15", "- - - - - - - pmccfiltr_el0"),
    ("s3_4_c0_c0", "vpidr_el2 - - - - vmpidr_el2"),
    ("s3_4_c1_c0", "sctlr_el2 actlr_el2"),
    ("s3_4_c1_c1", "hcr_el2 mdcr_el2 cptr_el2 hstr_el2 - - - hacr_el2"),
    ("s3_4_c1_c2", "zcr_el2 - hcrx_el2"),
    ("s3_4_c2_c0", "ttbr0_el2 ttbr1_el2 tcr_el2"),
    ("s3_4_c2_c1", "vttbr_el2 - vtcr_el2"),
    ("s3_4_c4_c0", "spsr_el2 elr_el2"),
    ("s3_4_c4_c1", "sp_el1"),
    ("s3_4_c5_c1", "afsr0_el2 afsr1_el2"),
    ("s3_4_c5_c2", "esr_el2 - - vsesr_el2"),
    ("s3_4_c6_c0", "far_el2 - - - hpfar_el2"),
    ("s3_4_c10_c2", "mair_el2"),
    ("s3_4_c10_c3", "amair_el2"),
    ("s3_4_c12_c0", "vbar_el2 rvbar_el2 rmr_el2"),
    ("s3_4_c12_c9", "- - - - - icc_sre_el2"),
    ("s3_4_c12_c11", "ich_hcr_el2 ich_vtr_el2 ich_misr_el2 ich_eisr_el2 - ich_elrsr_el2 - ich_vmcr_el2"),
    ("s3_4_c13_c0", "- contextidr_el2 tpidr_el2"),
    ("s3_4_c14_c0", "- - - cntvoff_el2"),
    ("s3_4_c14_c1", "cnthctl_el2"),
    ("s3_4_c14_c2", "cnthp_tval_el2 cnthp_ctl_el2 cnthp_cval_el2"),
    ("s3_4_c14_c3", "cnthv_tval_el2 cnthv_ctl_el2 cnthv_cval_el2"),
    ("s3_5_c1_c0", "sctlr_el12 - cpacr_el12"),
    ("s3_5_c2_c0", "ttbr0_el12 ttbr1_el12 tcr_el12"),
    ("s3_5_c4_c0", "spsr_el12 elr_el12"),
    ("s3_5_c5_c2", "esr_el12"),
    ("s3_5_c6_c0", "far_el12"),
    ("s3_5_c10_c2", "mair_el12"),
    ("s3_5_c12_c0", "vbar_el12"),
    ("s3_5_c14_c1", "cntkctl_el12"),
    ("s3_5_c14_c2", "cntp_tval_el02 cntp_ctl_el02 cntp_cval_el02"),
    ("s3_5_c14_c3", "cntv_tval_el02 cntv_ctl_el02 cntv_cval_el02"),
    ("s3_6_c1_c0", "sctlr_el3 actlr_el3"),
    ("s3_6_c1_c1", "scr_el3 - cptr_el3"),
    ("s3_6_c1_c3", "- mdcr_el3"),
    ("s3_6_c2_c0", "ttbr0_el3 - tcr_el3"),
    ("s3_6_c4_c0", "spsr_el3 elr_el3"),
    ("s3_6_c4_c1", "sp_el2"),
    ("s3_6_c5_c2", "esr_el3"),
    ("s3_6_c6_c0", "far_el3"),
    ("s3_6_c10_c2", "mair_el3"),
    ("s3_6_c12_c0", "vbar_el3 rvbar_el3 rmr_el3"),
    ("s3_6_c12_c12", "- - - - icc_ctlr_el3 icc_sre_el3 - icc_igrpen1_el3"),
    ("s3_6_c13_c0", "- - tpidr_el3"),
    ("s3_7_c14_c2", "cntps_tval_el1 cntps_ctl_el1 cntps_cval_el1"),
];

/// A register of a family, such as `pmevcntr12_el0`.
fn member(name: &str) -> Option<String> {
    let (stem, level) = name.rsplit_once('_')?;
    let family = stem.trim_end_matches(|digit: char| digit.is_ascii_digit());
    let number: u8 = stem[family.len()..].parse().ok()?;
    let in_eights = |start, first: u8| format!("{start}_c{}_{}", first + number / 8, number % 8);
    let debug = ["dbgbvr", "dbgbcr", "dbgwvr", "dbgwcr"].iter().position(|&each| each == family);
    Some(match (family, level, number) {
        ("pmevcntr", "el0", ..31) => in_eights("s3_3_c14", 8),
        ("pmevtyper", "el0", ..31) => in_eights("s3_3_c14", 12),
        ("ich_lr", "el2", ..16) => in_eights("s3_4_c12", 12),
        (_, "el1", ..16) => format!("s2_0_c0_c{number}_{}", 4 + debug?),
        _ => return None,
    })
}

fn numbered(name: &str) -> Option<String> {
    let name = name.trim_ascii().to_ascii_lowercase();
    let listed = REGISTERS.iter().find_map(|(start, names)| {
        let last = names.split(' ').position(|each| each == name && each != "-")?;
        Some(format!("{start}_{last}"))
    });
    listed.or_else(|| member(&name))
}

/// `mrs` or `msr`, with the fields of its register in place of the name.
pub(super) fn with_numbered_register(line: &str) -> Option<String> {
    let mut cursor = Cursor(line);
    let is_read = cursor.one_of(&["mrs", "msr"])? == 0;
    let (first, second) = cursor.take_rest().split_once(',')?;
    Some(match is_read {
        true => format!("mrs {first}, {}", numbered(second)?),
        false => format!("msr {}, {second}", numbered(first)?),
    })
}
