from scholarcat.sources.record_ids import parse_record_id

parse_handle = parse_record_id  # SCAFFOLD
