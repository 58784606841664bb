"""The runtime on Kafka: Faust agents own partitions, and every process copies the journal."""
