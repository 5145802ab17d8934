<system version="1">
  <cpu numaid="0" arch="x86_64" vendor="GenuineIntel">
    <pci busid="0:1" class="0x060400" link_speed="16 GT/s" link_width="16">
      <pci busid="0:2" class="0x030200"><gpu dev="0" sm="80" rank="0"><nvlink target="0:4" count="4" tclass="0x030200"/></gpu></pci>
      <pci busid="0:3" class="0x020700"><nic><net name="ib0" dev="0" speed="200000"/></nic></pci>
    </pci>
    <pci busid="0:4" class="0x030200"><gpu dev="1" sm="80" rank="1"><nvlink target="0:2" count="4" tclass="0x030200"/></gpu></pci>
  </cpu>
</system>
