<a:theme xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main" name="Copydesk">
  <a:themeElements>
    <a:clrScheme name="Copydesk">
      <a:dk1><a:srgbClr val="1F2933"/></a:dk1>
      <a:lt1><a:srgbClr val="FFFFFF"/></a:lt1>
      <a:dk2><a:srgbClr val="14304F"/></a:dk2>
      <a:lt2><a:srgbClr val="EFF3F8"/></a:lt2>
      <a:accent1><a:srgbClr val="2165AC"/></a:accent1>
      <a:accent2><a:srgbClr val="E58A2B"/></a:accent2>
      <a:accent3><a:srgbClr val="1B8A80"/></a:accent3>
      <a:accent4><a:srgbClr val="C4493D"/></a:accent4>
      <a:accent5><a:srgbClr val="7659A8"/></a:accent5>
      <a:accent6><a:srgbClr val="6B7A8C"/></a:accent6>
      <a:hlink><a:srgbClr val="2165AC"/></a:hlink>
      <a:folHlink><a:srgbClr val="7659A8"/></a:folHlink>
    </a:clrScheme>
    <a:fontScheme name="Copydesk">
      <a:majorFont><a:latin typeface="Arial"/><a:ea typeface=""/><a:cs typeface=""/></a:majorFont>
      <a:minorFont><a:latin typeface="Arial"/><a:ea typeface=""/><a:cs typeface=""/></a:minorFont>
    </a:fontScheme>
    <a:fmtScheme name="Flat">
      <a:fillStyleLst>
        <a:solidFill><a:schemeClr val="phClr"/></a:solidFill>
        <a:solidFill><a:schemeClr val="phClr"/></a:solidFill>
        <a:solidFill><a:schemeClr val="phClr"/></a:solidFill>
      </a:fillStyleLst>
      <a:lnStyleLst>
        <a:ln w="9525"><a:solidFill><a:schemeClr val="phClr"/></a:solidFill></a:ln>
        <a:ln w="19050"><a:solidFill><a:schemeClr val="phClr"/></a:solidFill></a:ln>
        <a:ln w="28575"><a:solidFill><a:schemeClr val="phClr"/></a:solidFill></a:ln>
      </a:lnStyleLst>
      <a:effectStyleLst>
        <a:effectStyle><a:effectLst/></a:effectStyle>
        <a:effectStyle><a:effectLst/></a:effectStyle>
        <a:effectStyle><a:effectLst/></a:effectStyle>
      </a:effectStyleLst>
      <a:bgFillStyleLst>
        <a:solidFill><a:schemeClr val="phClr"/></a:solidFill>
        <a:solidFill><a:schemeClr val="phClr"/></a:solidFill>
        <a:solidFill><a:schemeClr val="phClr"/></a:solidFill>
      </a:bgFillStyleLst>
    </a:fmtScheme>
  </a:themeElements>
</a:theme>
