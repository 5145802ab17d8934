# One node only, so that the site's runs on several can test the model. It cannot tell the launch from the call.
platform: parts/mi300x-hardware
platform.calibration.scope: stock
platform.software.nccl.launch_time: 4us
logs:
  - ../../../shared/sites/amd-aac/rccl_all_reduce_mi300x_n1.log
