# hostel's settings. Every key is optional, and the values shown are the defaults unless marked
# as an example. docs/configuration.md explains each one. Restart the host after a change.

#http:
#  address: 127.0.0.1           # 0.0.0.0 or :: serves other machines
#  port: 8080
#  tls:                         # example
#    certificate: conf/cert.pem
#    key: conf/key.pem
#  idle_timeout: 60s
#  request_timeout: 20s
#  drain_timeout: 30s
#  drain_delay: 0s
#  loops: 0                     # 0 chooses by the number of cores
#  gzip: false
#  trusted_proxies: [127.0.0.1, 10.0.0.0/8]  # example
#  access_log: logs/access.log  # example; "-" is standard output
#  access_log_format: combined  # or json

#admin:
#  address: 127.0.0.1
#  port: 8081
#  allow_plain_remote: false    # true allows an address beyond loopback without tls

#limits:
#  header_size: 16KB
#  body_size: 16GB
#  form_size: 16MB
#  parameters: 10000
#  parts: 1000
#  connections: 20000
#  archive_size: 8GB
#  archive_entries: 500000

#jvm:
#  home: /usr/lib/jvm/java-17-openjdk-amd64  # example; else JAVA_HOME, else the java on PATH
#  options: [-Xmx2g, -Dfile.encoding=UTF-8]  # example
#  class_cache: true

#sessions:
#  store: redis://127.0.0.1:6379  # example; for apps marked <distributable/>

#bundles:
#  boot_delegation: [sun.misc]  # example

#users:                         # example; for BASIC and FORM login
#  operator:
#    password_hash: $y$j9T$...  # from `hostel passwd`
#    roles: [staff]

#defaults:                      # for every app
#  delegation: child-first      # or parent-first
#  redeploy: pause              # or overlap
#  check: warn                  # or strict, or off
#  max_threads: 200
#  max_queued: 10000
#  max_sessions: 100000
#  start_timeout: 10m
#  stop_timeout: 30s
#  versions_kept: 3
#  same_site: lax               # or strict, none, unset

#apps:                          # example; the same keys, for one app
#  shop:
#    check: strict
#    accept: [com.example.optional.*]
#    imports: ['com.fasterxml.jackson.core;version="[2.15,3)"']
#    parameters:
#      spring.profiles.active: production
#    env:
#      maxItems: 50
#    datasources:
#      jdbc/shop:
#        url: jdbc:postgresql://localhost/shop
#        username: shop
#        password: secret
#        max_connections: 10
