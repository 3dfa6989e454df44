name: demo
profile: demo
flags: {send_anonymous_usage_stats: false}
models: {+cluster_id: "{{ target.schema }}"}
