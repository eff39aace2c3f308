enabled: yes
replicas: 1
inline: {kept: 1, list: [a, b]}
hosts: [{name: a}, {name: x, tls: true}]
