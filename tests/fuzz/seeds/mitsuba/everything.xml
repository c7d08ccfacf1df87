<scene version="3.0.0">
<default name="side" value="32"/>
<integrator type="volpath"><integer name="max_depth" value="4"/></integrator>
<medium type="homogeneous" id="air"><rgb name="albedo" value="0.5, 0.6, 0.7"/><phase type="hg"/></medium>
<sensor type="thinlens"><float name="fov" value="40"/><ref id="air"/>
<transform name="to_world"><lookat origin="0, 1, 5" target="0, 0, 0" up="0, 1, 0"/></transform>
<film type="hdrfilm"><integer name="width" value="$side"/><rfilter type="tent"/></film></sensor>
<texture type="bitmap" id="map"><string name="filename" value="a.png"/></texture>
<bsdf type="blendbsdf" id="mix"><ref name="weight" id="map"/>
<bsdf type="roughplastic"><texture type="checkerboard" name="diffuse_reflectance"/></bsdf>
<bsdf type="bumpmap"><ref id="map"/><bsdf type="roughconductor"><spectrum name="k" value="400:1, 700:3"/></bsdf></bsdf></bsdf>
<shape type="shapegroup" id="group"><shape type="cube"><ref id="mix"/></shape></shape>
<shape type="instance"><ref id="group"/><transform name="to_world"><scale x="-2"/><rotate y="1" angle="20"/></transform></shape>
<shape type="disk"><bsdf type="dielectric"/><ref name="interior" id="air"/><emitter type="area"/></shape>
<emitter type="envmap"><string name="filename" value="a.png"/></emitter>
<include filename="b"/>
</scene>
--- second file ---
<scene><emitter type="spot"/><emitter type="sunsky"><vector name="sun_direction" x="1" y="1"/></emitter>
<shape type="rectangle"><bsdf type="principled"><float name="anisotropic" value="0.5"/></bsdf></shape></scene>
