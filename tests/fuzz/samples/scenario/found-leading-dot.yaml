ranks: 2
.size: [1, 2]
