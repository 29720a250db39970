"""An index on OpenSearch or Elasticsearch. It uses only what both have, and no plugin."""
