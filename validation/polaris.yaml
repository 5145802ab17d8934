title: Polaris, NCCL
site: Polaris
fitted_on: allreduce on 2 nodes; the run on 256 used other settings of libfabric
source: argonne-lcf/alcf-nccl-tests, no licence stated
platform: {base: perlmutter, node.nics: 2}
folds:
  - fit:
      - ../sites/polaris-nccl/nccl_all_reduce_n2.log
    predict:
      - polaris-a100/nccl_all_reduce_n8_v2.21_ofi.log
      - polaris-a100/nccl_all_gather_n2_v2.21_ofi.log
      - polaris-a100/nccl_alltoall_n2_v2.21_ofi.log
      - polaris-a100/nccl_all_reduce_n256_v2.21_ofi-swmatch.log
