# The study of Hirak, Jumelet and Bisazza (2026): two pretrained models, 7 sources and 4 beam sizes.
# It needs GPUs, and the extras `pretrained` and `properties`. docs/pretrained.md says how to get the corpus.
name: pretrained

# The paper's Table 4, in the codes of FLORES+: 124 targets for each source.
languages:
  [
    ace_Arab, ace_Latn, acm_Arab, afr_Latn, amh_Ethi, arb_Arab, ary_Arab, arz_Arab, asm_Beng, ayr_Latn,
    azb_Arab, bak_Cyrl, bam_Latn, ban_Latn, bel_Cyrl, bho_Deva, bod_Tibt, bul_Cyrl, cat_Latn, ces_Latn,
    ckb_Arab, cmn_Hans, cmn_Hant, cym_Latn, dan_Latn, deu_Latn, ekk_Latn, ell_Grek, eng_Latn, eus_Latn,
    ewe_Latn, fij_Latn, fin_Latn, fra_Latn, gla_Latn, gle_Latn, glg_Latn, hau_Latn, heb_Hebr, hin_Deva,
    hrv_Latn, hun_Latn, hye_Armn, ibo_Latn, ilo_Latn, ind_Latn, isl_Latn, ita_Latn, jpn_Jpan, kac_Latn,
    kam_Latn, kan_Knda, kat_Geor, kaz_Cyrl, khk_Cyrl, khm_Khmr, kik_Latn, kir_Cyrl, kmr_Latn, knc_Arab,
    knc_Latn, kor_Hang, lao_Laoo, lit_Latn, lug_Latn, luo_Latn, lus_Latn, mai_Deva, mal_Mlym, mar_Deva,
    min_Latn, mni_Beng, mos_Latn, mri_Latn, mya_Mymr, nld_Latn, npi_Deva, nus_Latn, ory_Orya, pag_Latn,
    pan_Guru, pes_Arab, plt_Latn, pol_Latn, por_Latn, prs_Arab, quy_Latn, ron_Latn, run_Latn, rus_Cyrl,
    sag_Latn, san_Deva, slk_Latn, slv_Latn, smo_Latn, sna_Latn, som_Latn, sot_Latn, spa_Latn, srp_Cyrl,
    ssw_Latn, sun_Latn, swe_Latn, swh_Latn, tam_Taml, taq_Latn, taq_Tfng, tat_Cyrl, tel_Telu, tgk_Cyrl,
    tha_Thai, tir_Ethi, tsn_Latn, tuk_Latn, tur_Latn, uig_Arab, ukr_Cyrl, urd_Arab, vie_Latn, war_Latn,
    wol_Latn, xho_Latn, yor_Latn, yue_Hant, zul_Latn
  ]
sources: [eng_Latn, arb_Arab, ita_Latn, nld_Latn, tur_Latn, ukr_Cyrl, vie_Latn]

corpus:
  format: lines
  # FLORES-200 stands in for its successor FLORES+, which needs a login. A local folder works too.
  source: https://dl.fbaipublicfiles.com/nllb/flores200_dataset.tar.gz
  test_on_dev: true

systems:
  nllb:
    kind: hub
    model: facebook/nllb-200-3.3B
  tower:
    kind: hub
    model: Unbabel/Tower-Plus-9B
    precision: bf16
    # Those of the paper's regressions: 52 for each source.
    targets:
      [
        afr_Latn, arb_Arab, bel_Cyrl, bul_Cyrl, cat_Latn, ces_Latn, cmn_Hans, cmn_Hant, cym_Latn, dan_Latn,
        deu_Latn, ekk_Latn, ell_Grek, eng_Latn, eus_Latn, fin_Latn, fra_Latn, gla_Latn, gle_Latn, glg_Latn,
        heb_Hebr, hin_Deva, hrv_Latn, hun_Latn, hye_Armn, ind_Latn, isl_Latn, ita_Latn, jpn_Jpan, kaz_Cyrl,
        kor_Hang, lit_Latn, mar_Deva, nld_Latn, pes_Arab, pol_Latn, por_Latn, ron_Latn, rus_Cyrl, san_Deva,
        slk_Latn, slv_Latn, spa_Latn, srp_Cyrl, swe_Latn, tam_Taml, tel_Telu, tur_Latn, uig_Arab, ukr_Cyrl,
        urd_Arab, vie_Latn, wol_Latn
      ]
    # From the Tower+ model cards.
    covers:
      [
        ces_Latn, cmn_Hans, cmn_Hant, dan_Latn, deu_Latn, eng_Latn, fin_Latn, fra_Latn, hin_Deva, hun_Latn,
        isl_Latn, ita_Latn, jpn_Jpan, kor_Hang, nld_Latn, nno_Latn, nob_Latn, pol_Latn, por_Latn, ron_Latn,
        rus_Cyrl, spa_Latn, swe_Latn, ukr_Cyrl
      ]

decoding:
  beams: [1, 3, 5, 7]

scoring:
  metrics: [chrf++, bleu] # add comet, and run with --sdm conda, for the paper's Figure 4

predictors:
  measures: [geographic, genetic, syntactic, featural, inventory, phonological]

indicators:
  tagger: none

properties:
  source: released # the paper's table of language properties
  beams: { nllb: 5, tower: 7 }
  complete_cases: true # the paper's 52 targets per source; without it, each term uses all that have it

analysis:
  metric: chrf++
  beam: 5
  regression: [genetic]
