# mtdifficulty run --configfile mystudy.yaml --profile profiles/slurm
# Your site's names go in the three lines marked SITE, and nowhere else. docs/clusters.md has the rest.
executor: slurm
jobs: 100
local-cores: 2 # downloads and quick steps run on the login node
latency-wait: 60
keep-going: true
retries: 3 # each doubles a job's memory and time, and training resumes from its last epoch
slurm-requeue: true # SLURM restarts a pre-empted job
slurm-pass-command-as-script: true # or a shell would expand a $ in a path
slurm-status-command: squeue # the plugin does not understand sacct's "CANCELLED by 123", and waits for ever

default-resources:
  # slurm_account: my-account # SITE
  # slurm_partition: my-cpu-partition # SITE
  mem_mb: 2000
  runtime: 30

# The rules that ask for one GPU a job, unless the config says `device: cpu`.
set-resources:
  train: &gpu_job
    # slurm_partition: my-gpu-partition # SITE
    cpus_per_task: 4
  train_language_model: *gpu_job
  translate: *gpu_job
  xmi: *gpu_job
  bertscore: *gpu_job
  train_fairseq: *gpu_job
  translate_fairseq: *gpu_job
  translate_hub: *gpu_job
  comet: *gpu_job
  finetune: *gpu_job
  translate_finetuned: *gpu_job
  cka: *gpu_job
  measure_costs: *gpu_job

set-threads:
  train: 4
  train_language_model: 4
  translate: 4
  xmi: 4
  bertscore: 4
  train_fairseq: 4
  translate_fairseq: 4
  translate_hub: 4
  comet: 4
  finetune: 4
  translate_finetuned: 4
  cka: 4
  measure_costs: 4
