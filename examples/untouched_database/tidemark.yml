sources:
  erp: ${ERP_URL}

feeds:
  # A snapshot, the default. A view has no primary key, so the feed names one.
  part: {from: erp.erp.part_report, key: part_number}

dimensions:
  part_dim: {from: part, history: [price], overwrite: [name]}
