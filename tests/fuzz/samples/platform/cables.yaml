base: ideal
node.nics: 2
nodelist: cn[3-4],cn[1-2]
fabric:
  topology: listed
  hosts: cn[1-5]
  cables:
    - {switch: leaf0, hosts: "cn[1-2]"}
    - {switch: leaf1, hosts: "cn[3-5]", nics: [0]}
    - {switch: leaf2, hosts: "cn[3-4]", nics: [1], bandwidth: 100Gb/s}
    - {switch: "spine[0-1]", children: "leaf[0-1]"}
    - {switch: leaf2, peers: "spine[0-1]", count: 2}
faults:
  - {host: cn2, speed: 0.5}
  - {link: leaf0 > spine1, dead: true}
