"""Each row's germline and mutations, and each subject's own alleles."""
