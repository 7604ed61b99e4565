// Written by polynomials.py: edit that instead. Coefficients are listed from the lowest power up.
// Each error is the fit's share of the relative error in the result that is made from it.

#define HORNER_1(x, c) c
#define HORNER_2(x, c, ...) __ir_fma(x, HORNER_1(x, __VA_ARGS__), c)
#define HORNER_3(x, c, ...) __ir_fma(x, HORNER_2(x, __VA_ARGS__), c)
#define HORNER_4(x, c, ...) __ir_fma(x, HORNER_3(x, __VA_ARGS__), c)
#define HORNER_5(x, c, ...) __ir_fma(x, HORNER_4(x, __VA_ARGS__), c)
#define HORNER_6(x, c, ...) __ir_fma(x, HORNER_5(x, __VA_ARGS__), c)
#define HORNER_7(x, c, ...) __ir_fma(x, HORNER_6(x, __VA_ARGS__), c)
#define HORNER_8(x, c, ...) __ir_fma(x, HORNER_7(x, __VA_ARGS__), c)
#define HORNER_9(x, c, ...) __ir_fma(x, HORNER_8(x, __VA_ARGS__), c)
#define HORNER_10(x, c, ...) __ir_fma(x, HORNER_9(x, __VA_ARGS__), c)
#define HORNER_11(x, c, ...) __ir_fma(x, HORNER_10(x, __VA_ARGS__), c)
#define HORNER_12(x, c, ...) __ir_fma(x, HORNER_11(x, __VA_ARGS__), c)
#define HORNER_13(x, c, ...) __ir_fma(x, HORNER_12(x, __VA_ARGS__), c)
#define HORNER_14(x, c, ...) __ir_fma(x, HORNER_13(x, __VA_ARGS__), c)
#define HORNER_15(x, c, ...) __ir_fma(x, HORNER_14(x, __VA_ARGS__), c)
#define HORNER_16(x, c, ...) __ir_fma(x, HORNER_15(x, __VA_ARGS__), c)
#define HORNER_17(x, c, ...) __ir_fma(x, HORNER_16(x, __VA_ARGS__), c)
#define HORNER_18(x, c, ...) __ir_fma(x, HORNER_17(x, __VA_ARGS__), c)
#define HORNER_19(x, c, ...) __ir_fma(x, HORNER_18(x, __VA_ARGS__), c)
#define HORNER_20(x, c, ...) __ir_fma(x, HORNER_19(x, __VA_ARGS__), c)
#define HORNER_21(x, c, ...) __ir_fma(x, HORNER_20(x, __VA_ARGS__), c)
#define HORNER_22(x, c, ...) __ir_fma(x, HORNER_21(x, __VA_ARGS__), c)
#define HORNER_23(x, c, ...) __ir_fma(x, HORNER_22(x, __VA_ARGS__), c)

// (e^x - 1) / x, for x in [-0.3467, 0.3467]. Error 2^-23.4.
static float exp_quotient(float x) {
    return HORNER_5(x, 0x1.fffff6p-1f, 0x1.fffdc4p-2f, 0x1.555a6cp-3f, 0x1.573abp-5f, 0x1.0fa83ep-7f);
}

// (e^x - 1) / x, for x in [-0.3467, 0.3467]. Error 2^-56.2.
static double exp_quotient(double x) {
    return HORNER_11(x, 0x1p+0, 0x1.000000000000bp-1, 0x1.55555555554b3p-3, 0x1.5555555550147p-5, 0x1.111111112f888p-7,
        0x1.6c16c1856ba7cp-10, 0x1.a01a0111be9a7p-13, 0x1.a019972de3e63p-16, 0x1.71df48bee1d89p-19,
        0x1.28afc2a63c8f4p-22, 0x1.ad59d267822eap-26);
}

// (2^x - 1) / x, for x in [-0.5, 0.5]. Error 2^-23.1.
static float exp2_quotient(float x) {
    return HORNER_5(x, 0x1.62e42ap-1f, 0x1.ebf9bcp-3f, 0x1.c6b752p-5f, 0x1.3cea88p-7f, 0x1.5bba76p-10f);
}

// (2^x - 1) / x, for x in [-0.5, 0.5]. Error 2^-55.0.
static double exp2_quotient(double x) {
    return HORNER_11(x, 0x1.62e42fefa39efp-1, 0x1.ebfbdff82c5a4p-3, 0x1.c6b08d7049fe9p-5, 0x1.3b2ab6fba0114p-7,
        0x1.5d87fe78cd558p-10, 0x1.4309130ed9a16p-13, 0x1.ffcbfba9d4058p-17, 0x1.62bfc79bbd6bap-20,
        0x1.b5267c5be3f87p-24, 0x1.e61b51a4a1da6p-28, 0x1.e79c51184ed61p-32);
}

// (10^x - 1) / x, for x in [-0.1506, 0.1506]. Error 2^-26.4.
static float exp10_quotient(float x) {
    return HORNER_6(x, 0x1.26bb1cp+1f, 0x1.53524ap+1f, 0x1.046f68p+1f, 0x1.2bd9d8p+0f, 0x1.1584b2p-1f, 0x1.a68b7cp-3f);
}

// (10^x - 1) / x, for x in [-0.1506, 0.1506]. Error 2^-54.8.
static double exp10_quotient(double x) {
    return HORNER_11(x, 0x1.26bb1bbb55516p+1, 0x1.53524c73cea78p+1, 0x1.0470591de2c29p+1, 0x1.2bd7609fd4ecfp+0,
        0x1.1429ffd1f3b3ep-1, 0x1.a7ed70a20446p-3, 0x1.16e4df63ac13fp-4, 0x1.41165e2b366d1p-6, 0x1.4898b4cad76acp-8,
        0x1.2f74a7df47693p-10, 0x1.f995df76ba744p-13);
}

// (e^x - 1) / x, for x in [-0.3467, 0.3467]. Error 2^-34.3.
static double coarse_exp_quotient(double x) {
    return HORNER_7(x, 0x1.00000000e559dp+0, 0x1.000000426d003p-1, 0x1.55555350be238p-3, 0x1.5554816bfb5a3p-5,
        0x1.11130aeb2632p-7, 0x1.6d959f29fed99p-10, 0x1.9e8f5be401fb8p-13);
}

// (2^x - 1) / x, for x in [0, 1]. Error 2^-23.5.
static float native_exp2_quotient(float x) {
    return HORNER_5(x, 0x1.62e4bap-1f, 0x1.ebdb6ap-3f, 0x1.c91c0ap-5f, 0x1.277c5ep-7f, 0x1.e967b4p-10f);
}

// (e^x - 1 - x) / x^2, for x in [-0.3467, 0.3467]. Error 2^-25.8.
static float expm1_tail(float x) {
    return HORNER_5(x, 0x1.fffffep-2f, 0x1.5554bp-3f, 0x1.555674p-5f, 0x1.12279ap-7f, 0x1.6bebe4p-10f);
}

// (e^x - 1 - x) / x^2, for x in [-0.3467, 0.3467]. Error 2^-60.0.
static double expm1_tail(double x) {
    return HORNER_11(x, 0x1p-1, 0x1.5555555555559p-3, 0x1.555555555553fp-5, 0x1.111111110f6cdp-7, 0x1.6c16c16c1f035p-10,
        0x1.a01a01afd9ad2p-13, 0x1.a01a017bdfccp-16, 0x1.71ddf86e5fdc4p-19, 0x1.27e535eb1b8fap-22,
        0x1.af5e946013b9bp-26, 0x1.1ee8fe754deccp-29);
}

// (log((1 + r) / (1 - r)) - 2r) / r^3 with x = r^2, for x in [0, 0.02945]. Error 2^-30.2.
static float log_tail(float x) {
    return HORNER_3(x, 0x1.55557ap-1f, 0x1.995ed6p-2f, 0x1.31e0aep-2f);
}

// (log((1 + r) / (1 - r)) - 2r) / r^3 with x = r^2, for x in [0, 0.02945]. Error 2^-59.5.
static double log_tail(double x) {
    return HORNER_7(x, 0x1.5555555555592p-1, 0x1.999999997ff22p-2, 0x1.24924941e1335p-2, 0x1.c71c5213dd052p-3,
        0x1.74663d28d3178p-3, 0x1.39a1def1dfa7ep-3, 0x1.2f04451c8ae74p-3);
}

// (log((1 + r) / (1 - r)) - 2r) / r^3 with x = r^2, for x in [0, 0.02945]. Error 2^-37.6.
static double coarse_log_tail(double x) {
    return HORNER_4(x, 0x1.555554fdc6743p-1, 0x1.999a7a5149babp-2, 0x1.2438e27a5e18cp-2, 0x1.e2f5374b44364p-3);
}

// (log((1 + r) / (1 - r)) - 2r - 2r^3 / 3) / r^5 with x = r^2, for x in [0, 0.02945]. Error 2^-66.3.
static double fine_log_tail(double x) {
    return HORNER_7(x, 0x1.9999999999b31p-2, 0x1.2492492457b72p-2, 0x1.c71c722d93218p-3, 0x1.745ce9d35ffe1p-3,
        0x1.3b1eef09ffc66p-3, 0x1.0f7fa1253b1p-3, 0x1.0e4564b76aa1ap-3);
}

// (sin(r) - r) / r^3 with x = r^2, for x in [0, 2.608]. Error 2^-26.8.
static float sin_tail(float x) {
    return HORNER_4(x, -0x1.55554ap-3f, 0x1.110e7ep-7f, -0x1.9f5ed4p-13f, 0x1.5cbbb2p-19f);
}

// (sin(r) - r) / r^3 with x = r^2, for x in [0, 2.468]. Error 2^-61.6.
static double sin_tail(double x) {
    return HORNER_8(x, -0x1.5555555555555p-3, 0x1.11111111110c8p-7, -0x1.a01a01a014d6ep-13, 0x1.71de3a52a09e5p-19,
        -0x1.ae6454d464a82p-26, 0x1.6123cd015678ep-33, -0x1.ae43825a666ddp-41, 0x1.8832604e950c8p-49);
}

// (tan(r) - r) / r^3 with x = r^2, for x in [0, 0.6889]. Error 2^-24.4.
static float tan_tail(float x) {
    return HORNER_6(x, 0x1.55545p-2f, 0x1.114994p-3f, 0x1.b2143p-5f, 0x1.a80c4ap-6f, 0x1.ce844ap-11f, 0x1.5d3eb2p-7f);
}

// (tan(r) - r) / r^3 with x = r^2, for x in [0, 0.617]. Error 2^-53.4.
static double tan_tail(double x) {
    return HORNER_14(x, 0x1.55555555554f1p-2, 0x1.11111111183c4p-3, 0x1.ba1ba1b46181ep-5, 0x1.664f49a9dac1dp-6,
        0x1.226e123cb269ap-7, 0x1.d6d936e0de8f9p-9, 0x1.7d5b5067f6288p-10, 0x1.37f9009880df1p-11, 0x1.d2aac11f0d7b8p-13,
        0x1.1d3ae0c71a99p-13, -0x1.a7bd0fbc652e9p-16, 0x1.70ff7922f203fp-14, -0x1.6f873167cece2p-15,
        0x1.5891c33475c98p-16);
}

// (asin(r) - r) / r^3 with x = r^2, for x in [0, 0.25]. Error 2^-27.6.
static float asin_tail(float x) {
    return HORNER_5(x, 0x1.5555c8p-3f, 0x1.330204p-4f, 0x1.747bb8p-5f, 0x1.8c3e56p-6f, 0x1.595c56p-5f);
}

// (asin(r) - r) / r^3 with x = r^2, for x in [0, 0.25]. Error 2^-55.9.
static double asin_tail(double x) {
    return HORNER_12(x, 0x1.555555555539p-3, 0x1.333333336e83cp-4, 0x1.6db6db4277c58p-5, 0x1.f1c72c39eda18p-6,
        0x1.6e89f4280e056p-6, 0x1.1c6be3130865ap-6, 0x1.c6fda64b6331cp-7, 0x1.8ec3a7d3cb28p-7, 0x1.abc9efa6ed302p-8,
        0x1.3ff81b352e73ep-6, -0x1.09d81fc28493cp-6, 0x1.056ef9d079aa5p-5);
}

// (atan(r) - r) / r^3 with x = r^2, for x in [0, 1]. Error 2^-25.8.
static float atan_tail(float x) {
    return HORNER_8(x, -0x1.5554dcp-2f, 0x1.9978ecp-3f, -0x1.230a9cp-3f, 0x1.b4df4p-4f, -0x1.3552c2p-4f, 0x1.61f4d8p-5f,
        -0x1.0c216p-6f, 0x1.7ebd74p-9f);
}

// (atan(r) - r) / r^3 with x = r^2, for x in [0, 1]. Error 2^-55.0.
static double atan_tail(double x) {
    return HORNER_19(x, -0x1.555555555544cp-2, 0x1.999999998411ap-3, -0x1.2492491fa2327p-3, 0x1.c71c709e1ee0ep-4,
        -0x1.745d02313a52p-4, 0x1.3b12b2ea269f4p-4, -0x1.11089d065ea8p-4, 0x1.e17817256eb37p-5, -0x1.ad32b94fec1edp-5,
        0x1.7ee3f1286d8bdp-5, -0x1.4f4511daa2861p-5, 0x1.1715b76ddc144p-5, -0x1.a726353df8e41p-6, 0x1.162bb2c4ee92cp-6,
        -0x1.2cf6794fe952dp-7, 0x1.f96a6ce90e8d2p-9, -0x1.312847e2cb5afp-10, 0x1.d3b71a3b7ef79p-13,
        -0x1.53e2234c4911dp-16);
}

// (sinh(r) - r) / r^3 with x = r^2, for x in [0, 1]. Error 2^-25.3.
static float sinh_tail(float x) {
    return HORNER_3(x, 0x1.555598p-3f, 0x1.10f76p-7f, 0x1.ab4196p-13f);
}

// (sinh(r) - r) / r^3 with x = r^2, for x in [0, 1]. Error 2^-61.8.
static double sinh_tail(double x) {
    return HORNER_7(x, 0x1.5555555555556p-3, 0x1.111111111101ep-7, 0x1.a01a01a037264p-13, 0x1.71de3a3b074e5p-19,
        0x1.ae646ff4535fep-26, 0x1.6116f50329d52p-33, 0x1.b5c87109cbf32p-41);
}

// cbrt(x + 1), for x in [-0.293, 0.4143]. Error 2^-16.7.
static float cbrt_estimate(float x) {
    return HORNER_5(x, 0x1.000048p+0f, 0x1.5536dep-2f, -0x1.c8e58ep-4f, 0x1.0d77b4p-4f, -0x1.35988p-5f);
}

// cbrt(x + 1), for x in [-0.293, 0.4143]. Error 2^-33.5.
static double cbrt_estimate(double x) {
    return HORNER_11(x, 0x1.ffffffff4f557p-1, 0x1.5555555913093p-2, -0x1.c71c6703173dfp-4, 0x1.f9adb82421f9cp-5,
        -0x1.512540485b17ap-5, 0x1.ee84af7e81baep-6, -0x1.7f1da1cb4484cp-6, 0x1.349a9d185f7b5p-6, -0x1.131d85bedd053p-6,
        0x1.02f81dbf1afbap-6, -0x1.285d5cb872d8ep-7);
}

// erf(r) / r with x = r^2, for x in [0, 1]. Error 2^-24.1.
static float erf_quotient(float x) {
    return HORNER_6(x, 0x1.20dd74p+0f, -0x1.812638p-2f, 0x1.ce00dcp-4f, -0x1.b53cdcp-6f, 0x1.404e14p-8f,
        -0x1.20837cp-11f);
}

// erf(r) / r with x = r^2, for x in [0, 1]. Error 2^-56.0.
static double erf_quotient(double x) {
    return HORNER_12(x, 0x1.20dd750429b6dp+0, -0x1.812746b03799dp-2, 0x1.ce2f21a03f8b8p-4, -0x1.b82ce311a973fp-6,
        0x1.565bcceed8335p-8, -0x1.c02daeb693fe7p-11, 0x1.f9a296a690357p-14, -0x1.f4c82df57fc45p-17,
        0x1.b96b4ae7b487ep-20, -0x1.5b8c12b7e84bep-23, 0x1.d3dae21f76689p-27, -0x1.a234b94f7634ap-31);
}

// log2(erfc(x + 1)), for x in [0, 3]. Error 2^-25.9.
static float log2_erfc(float x) {
    return HORNER_6(x, -0x1.558eaep+1f, -0x1.e752d2p+1f, -0x1.376ccp+0f, -0x1.e52becp-5f, 0x1.abced2p-7f,
        -0x1.b5c8ecp-10f);
}

// log2(erfc(x + 1)), for x in [0, 5]. Error 2^-52.6.
static double log2_erfc(double x) {
    return HORNER_16(x, -0x1.558eada6637f5p+1, -0x1.e75328fe78998p+1, -0x1.37627e9b6e5a6p+0, -0x1.eb31365c00034p-5,
        0x1.da575d67f9965p-7, -0x1.76033aecc2f2fp-9, 0x1.66eec2be631e6p-12, 0x1.3fc383c8017b7p-15,
        -0x1.4be853574bc3cp-15, 0x1.e25561dadf0a9p-17, -0x1.d1e42619f8926p-19, 0x1.2fafdad807d3dp-21,
        -0x1.af08854afcd65p-25, -0x1.ca0a4d75d3782p-31, 0x1.8737aa84e64d7p-31, -0x1.db5616ee4c5a2p-35);
}

// erfc(a) e^(a^2) (a + 2) with x = a / (a + 2), for x in [0, 0.8347]. Error 2^-24.3.
static float scaled_erfc(float x) {
    return HORNER_9(x, 0x1p+1f, -0x1.41ba8cp+1f, 0x1.f1f00cp-1f, 0x1.b7788cp-2f, -0x1.e2b6p-3f, -0x1.a3696ap-5f,
        -0x1.2ae036p-2f, 0x1.7ca11ep-2f, -0x1.df175ap-4f);
}

// erfc(a) e^(a^2) (a + 2) with x = a / (a + 2), for x in [0, 0.9317]. Error 2^-51.3.
static double scaled_erfc(double x) {
    return HORNER_23(x, 0x1p+1, -0x1.41baea08532f4p+1, 0x1.f228afbc9eefdp-1, 0x1.b19139a00a658p-2,
        -0x1.960152287cde5p-3, -0x1.7c4cf6dc70bedp-3, -0x1.e3a9446c10189p-7, 0x1.dc02fb3138526p-5, 0x1.18430808607b5p-5,
        0x1.470feb1f1fb3fp-5, -0x1.506fd37060d22p-3, 0x1.ffc276705bc59p-2, -0x1.581a3f021da2ap+0, 0x1.5bdc1335f80fp+1,
        -0x1.0d5a6c946a81cp+2, 0x1.366366bc6bbb6p+2, -0x1.edd0231094724p+1, 0x1.adef80ccd5362p+0, 0x1.f84e0d8bace2bp-3,
        -0x1.d61733de57724p-1, 0x1.3f6f04c318659p-1, -0x1.9ffdf122e82b6p-3, 0x1.be2ea80eeefc2p-6);
}

// lgamma(2 + x) / x, for x in [-0.5, 0.5]. Error 2^-55.3.
static double lgamma_quotient(double x) {
    return HORNER_18(x, 0x1.b0ee6072093cep-2, 0x1.4a34cc4a60fa8p-2, -0x1.13e001a55755ep-4, 0x1.51322ac7d6fa6p-6,
        -0x1.e404fc21d623ep-8, 0x1.7add6eb020b9p-9, -0x1.38ac5bfe52ca4p-10, 0x1.0b36ae8214322p-11,
        -0x1.d3fd69dc07227p-13, 0x1.a1282756304d9p-14, -0x1.78d91085ca1e8p-15, 0x1.57fe1284c1384p-16,
        -0x1.3d4b1dbd1fd6dp-17, 0x1.26d7c108ccdb4p-18, -0x1.090e61c8ab859p-19, 0x1.e327f4df66573p-21,
        -0x1.37b73045be6eep-21, 0x1.3f9cff0f3fa06p-22);
}

// (lgamma(a) - (a - 1/2) log(a) + a - log(2 pi) / 2) a with x = 1 / a^2, for x in [0, 0.006944]. Error 2^-64.0.
static double stirling_tail(double x) {
    return HORNER_5(x, 0x1.5555555555512p-4, -0x1.6c16c16847577p-9, 0x1.a019dc7ddf061p-11, -0x1.37eb2b318adf6p-11,
        0x1.a50e78287ee82p-11);
}

// ((x + 1)^0.8 - 1) / x, for x in [-0.7, 0]. Error 2^-22.8.
static float srgb_quotient(float x) {
    return HORNER_8(x, 0x1.999772p-1f, -0x1.4a5842p-4f, 0x1.7ba8b6p-6f, -0x1.33e356p-4f, -0x1.8a83a2p-3f,
        -0x1.a67a44p-2f, -0x1.b09ecp-2f, -0x1.96b9ecp-3f);
}
