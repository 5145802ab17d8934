- topology: cube
  torus3d:
    toruses:
      - name: pod
        dims: {x: 4, y: 2, z: 1}
        regions:
          - {anchor: {x: 0, y: 0, z: 0}, dims: {x: 2, y: 2, z: 1}, nodes: "a[0-3]"}
          - {anchor: {x: 2, y: 0, z: 0}, dims: {x: 2, y: 2, z: 1}, nodes: "b[0-3]"}
