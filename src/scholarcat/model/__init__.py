"""What moves through the pipeline: records, resources and findings."""
