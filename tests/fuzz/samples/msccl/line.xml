const std::string line_xml =
    R"(<algo name="line" coll="allreduce" ngpus="3" nchunksperloop="2" inplace="1" maxBytes="65536">
  <gpu id="0" i_chunks="2" o_chunks="0" s_chunks="0">
    <tb id="0" send="1" recv="1" chan="0">
      <step s="0" type="s" srcbuf="i" srcoff="0" cnt="2"/>
      <step s="1" type="r" dstbuf="i" dstoff="0" cnt="2"/>
    </tb>
  </gpu>
  <gpu id="1" i_chunks="2" o_chunks="0" s_chunks="0">
    <tb id="0" send="2" recv="0" chan="0">
      <step s="0" type="rrs" srcbuf="i" srcoff="0" cnt="2" hasdep="1"/>
    </tb>
    <tb id="1" send="0" recv="2" chan="0">
      <step s="0" type="rcs" dstbuf="i" dstoff="0" cnt="2" depid="0" deps="0"/>
    </tb>
  </gpu>
  <gpu id="2" i_chunks="2" o_chunks="0" s_chunks="0">
    <tb id="0" send="1" recv="1" chan="0">
      <step s="0" type="rrcs" srcbuf="i" srcoff="0" dstbuf="i" dstoff="0" cnt="2"/>
    </tb>
  </gpu>
</algo>
