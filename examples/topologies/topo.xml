<system version="1">
  <!-- A made-up node, in the form of NCCL_TOPO_DUMP_FILE: four A100s joined by NVLink, and a NIC for each pair. -->
  <cpu numaid="0" arch="x86_64" vendor="AuthenticAMD">
    <pci busid="0000:11:00.0" class="0x060400" link_speed="16.0 GT/s PCIe" link_width="16">
      <pci busid="0000:13:00.0" class="0x030200" link_speed="16.0 GT/s PCIe" link_width="16">
        <gpu dev="0" sm="80" rank="0" gdr="1">
          <nvlink target="0000:14:00.0" count="4" tclass="0x030200"/>
          <nvlink target="0000:93:00.0" count="4" tclass="0x030200"/>
          <nvlink target="0000:94:00.0" count="4" tclass="0x030200"/>
        </gpu>
      </pci>
      <pci busid="0000:14:00.0" class="0x030200" link_speed="16.0 GT/s PCIe" link_width="16">
        <gpu dev="1" sm="80" rank="1" gdr="1">
          <nvlink target="0000:13:00.0" count="4" tclass="0x030200"/>
          <nvlink target="0000:93:00.0" count="4" tclass="0x030200"/>
          <nvlink target="0000:94:00.0" count="4" tclass="0x030200"/>
        </gpu>
      </pci>
      <pci busid="0000:15:00.0" class="0x020700" link_speed="16.0 GT/s PCIe" link_width="16">
        <nic><net name="mlx5_0" dev="0" speed="200000" port="1" gdr="1"/></nic>
      </pci>
    </pci>
  </cpu>
  <cpu numaid="1" arch="x86_64" vendor="AuthenticAMD">
    <pci busid="0000:91:00.0" class="0x060400" link_speed="16.0 GT/s PCIe" link_width="16">
      <pci busid="0000:93:00.0" class="0x030200" link_speed="16.0 GT/s PCIe" link_width="16">
        <gpu dev="2" sm="80" rank="2" gdr="1">
          <nvlink target="0000:13:00.0" count="4" tclass="0x030200"/>
          <nvlink target="0000:14:00.0" count="4" tclass="0x030200"/>
          <nvlink target="0000:94:00.0" count="4" tclass="0x030200"/>
        </gpu>
      </pci>
      <pci busid="0000:94:00.0" class="0x030200" link_speed="16.0 GT/s PCIe" link_width="16">
        <gpu dev="3" sm="80" rank="3" gdr="1">
          <nvlink target="0000:13:00.0" count="4" tclass="0x030200"/>
          <nvlink target="0000:14:00.0" count="4" tclass="0x030200"/>
          <nvlink target="0000:93:00.0" count="4" tclass="0x030200"/>
        </gpu>
      </pci>
      <pci busid="0000:95:00.0" class="0x020700" link_speed="16.0 GT/s PCIe" link_width="16">
        <nic><net name="mlx5_1" dev="1" speed="200000" port="1" gdr="1"/></nic>
      </pci>
    </pci>
  </cpu>
</system>
