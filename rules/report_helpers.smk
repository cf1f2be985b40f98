def report_corpus_files(wildcards):
    names = [Path(path).name.split(".", 1) for path in CORPUS_FILES]
    return [split_file(*name)(wildcards) for name in names]


def example_translations():
    """A few targets of the primary run, or of the first run where that one has no translations."""
    system = STUDY.analysis.system or next(iter(STUDY.systems))
    beam = STUDY.analysis.beam or STUDY.decoding.beams[0]
    preferred = [system, f"{system}/seed{STUDY.seeds[0]}/beam{beam}", f"{system}/beam{beam}", *RUNS]
    runs = [run for run in preferred if run in RUNS and run != "copy"]
    targets = getattr(STUDY.systems[system], "targets", None) or STUDY.target_languages
    return [translation_folder(run, target) for run in runs[:1] for target in targets[:3]]


def conclude_study():
    """If this run asked for the report. It has succeeded, so all results are current."""
    if any(job.rule.name == "write_report" for job in workflow.dag.jobs) and Path(FINDINGS).exists():
        print(f"\n{Path(FINDINGS).read_text(encoding='utf-8')}\nThe report: {Path(PAGE).resolve()}")
