from scholarcat.sources.record_ids import lenient as lenient  # SCAFFOLD
