AppendStructuredBuffer<float> results : register(u0);

float4 main(float2 place : TEXCOORD3) : SV_Target
{
    results.Append(place.x);
    return 0;
}
