#include "tools/inspect/compare.h"

#include "lib/h5press.h"
#include "tools/file/dataset_io.h"
#include "tools/plan/trial.h"
#include "tools/rounding/variable.h"
#include "tools/stream/sampler.h"

#include <math.h>
#include <stdio.h>

#define SAMPLE_BYTES (24 * MIB)
enum { MAX_SAMPLES = 256, ROUNDS = 3 };

struct sample {
    struct h5press_dataset_plan plan; /* with the sample as the one chunk */
    hid_t type;
    hid_t dcpl;                      /* with the dataset's fill */
    struct h5press_pipeline present; /* the dataset's filters */
    struct h5press_parts floats;
    uint8_t *values;
    uint8_t *rounded;             /* on a binary grid, for any codec */
    uint8_t *rounded_for_predict; /* on the widest grid */
};

struct samples {
    struct sample *at;
    size_t count;
    char present_name[H5PRESS_NAME_BYTES];
};

static void free_samples(struct samples *samples)
{
    for (size_t i = 0; i < samples->count; i++) {
        h5press_release_id(&samples->at[i].type);
        h5press_release_id(&samples->at[i].dcpl);
        free(samples->at[i].values);
    }
    free(samples->at);
}

/* Names the filters of the samples so far, the last of which is from this dataset. */
static void name_present_codec(const struct h5press_dataset *dataset, struct samples *samples)
{
    char name[sizeof samples->present_name] = "present: none";
    size_t used = strlen("present: ");
    for (unsigned i = 0; i < dataset->pipeline.count; i++) {
        snprintf(name + used, sizeof name - used, "%s%.16s", i > 0 ? "+" : "",
                 h5press_stage_name(dataset, i).text);
        used = strlen(name);
    }
    bool is_mixed = samples->count > 1 && strcmp(name, samples->present_name) != 0;
    snprintf(samples->present_name, sizeof name, "%s", is_mixed ? "present: various" : name);
}

static bool add_sample(const struct h5press_sampler *sampler,
                       const struct h5press_dataset_plan *plan, struct samples *samples,
                       struct h5press_error *error)
{
    const struct h5press_dataset *dataset = sampler->dataset;
    size_t bytes = h5press_shape_bytes(dataset, sampler->box.count);
    h5press_make_room(&samples->at, samples->count, sizeof *samples->at);
    struct sample *sample = &samples->at[samples->count++];
    *sample = (struct sample){.plan = *plan,
                              .type = H5Tcopy(dataset->type),
                              .dcpl = H5Pcreate(H5P_DATASET_CREATE),
                              .present = dataset->pipeline,
                              .floats = dataset->floats,
                              .values = h5press_calloc(3, bytes, error)};
    SCOPED uint8_t *fill = h5press_read_fill(dataset, error);
    if (!sample->values || !fill)
        return false;
    name_present_codec(dataset, samples);
    memcpy(sample->plan.chunk, sampler->box.count, sizeof sample->plan.chunk);
    sample->plan.bytes = bytes;
    sample->plan.fletcher32 = false;
    memcpy(sample->values, sampler->values, bytes);
    sample->rounded = memcpy(sample->values + bytes, sample->values, bytes);
    sample->rounded_for_predict = memcpy(sample->values + 2 * bytes, sample->values, bytes);
    if (h5press_plan_rounds(plan)) {
        struct h5press_variable variable = h5press_read_variable(dataset);
        h5press_round_values(&variable, h5press_with_binary_step(plan->rounding), sample->rounded,
                             bytes);
        h5press_round_values(&variable, plan->rounding, sample->rounded_for_predict, bytes);
    }
    return h5press_fill_status(dataset) != H5D_FILL_VALUE_USER_DEFINED ||
           h5press_ok(H5Pset_fill_value(sample->dcpl, sample->type, fill), "cannot set the fill",
                      error);
}

/* Gives the dataset its share of the sample. Fractions of a chunk add up in *due for later ones. */
static bool sample_dataset(const struct h5press_inventory *inventory, size_t index,
                           const struct h5press_dataset_plan *plan,
                           const struct h5press_resources *resources, double *due,
                           struct samples *samples, struct h5press_error *error)
{
    SCOPED_DATASET dataset = {0};
    SCOPED_SAMPLER sampler = {0};
    if (!h5press_dataset_open_listed(inventory, index, resources, &dataset, error) ||
        !h5press_sampler_open(&sampler, &dataset, plan->chunk, error))
        return false;
    double share = (double)plan->bytes / (double)resources->total_bytes;
    *due += share * MAX_SAMPLES / fmax(1, (double)plan->chunk_bytes * MAX_SAMPLES / SAMPLE_BYTES);
    uint64_t wanted = dataset.has_pointers ? 0 : min_u64(sampler.count, (uint64_t)*due);
    if (wanted > 0)
        *due = fmod(*due, 1);
    for (uint64_t i = 0; i < wanted; i++) {
        uint64_t tile = h5press_sampler_pick(&sampler, (double)i + 0.5, wanted);
        if (!h5press_sampler_read(&sampler, tile, error) ||
            !add_sample(&sampler, plan, samples, error))
            return false;
    }
    return true;
}

static bool apply_present(const struct sample *sample, hid_t dcpl, struct h5press_error *error)
{
    bool ok = h5press_ok(H5Pset_chunk(dcpl, sample->plan.whole.rank, sample->plan.chunk),
                         "cannot set the chunks", error);
    for (unsigned i = 0; ok && i < sample->present.count; i++) {
        const struct h5press_stage *stage = &sample->present.stages[i];
        ok = h5press_ok(
            H5Pset_filter(dcpl, stage->id, stage->flags, stage->values.count, stage->values.at),
            "cannot set the filters", error);
    }
    return ok;
}

static double largest_error(const struct sample *sample, const uint8_t *read_back)
{
    if (sample->floats.count == 0)
        return 0;
    const struct h5press_element *element = &sample->floats.at[0];
    double largest = 0;
    for (size_t i = 0; i < sample->plan.bytes / element->size; i++)
        largest = fmax(largest, fabs(h5press_float_at(element, read_back, i) -
                                     h5press_float_at(element, sample->values, i)));
    return largest;
}

/* No codec stands for the sample's present filters, which may round. */
static bool try_sample(hid_t *file, const struct sample *sample, struct h5press_compression codec,
                       struct h5press_trial *trial, struct h5press_cost *cost,
                       struct h5press_error *error)
{
    struct h5press_dataset_plan plan = sample->plan;
    plan.codec = codec;
    const uint8_t *values = sample->values;
    if (trial->rounded)
        values = codec.recipe->can_round ? sample->rounded_for_predict : sample->rounded;
    SCOPED uint8_t *back = h5press_calloc(1, plan.bytes, error);
    SCOPED_ID dcpl = H5Pcopy(sample->dcpl);
    bool is_present = !codec.filter;
    if (!back || (is_present ? !apply_present(sample, dcpl, error)
                             : !h5press_apply_plan(&plan, dcpl, error)))
        return false;
    memset(back, 1, plan.bytes); /* so that the read is not charged for fresh pages */
    struct h5press_specimen specimen = {sample->type, dcpl,   plan.whole.rank,
                                        plan.chunk,   values, back};
    if (!h5press_try_specimen(file, &specimen, cost, error))
        return false;
    if (trial->rounded || is_present)
        trial->largest_error = fmax(trial->largest_error, largest_error(sample, back));
    return is_present || memcmp(back, values, plan.bytes) == 0 ||
           h5press_fail(error, "a codec returned different values");
}

static bool run_trial(const struct samples *samples, const char *name,
                      struct h5press_compression codec, bool rounded, struct h5press_trials *trials,
                      struct h5press_error *error)
{
    SCOPED_ID file = H5I_INVALID_HID;
    struct h5press_trial *trial = &trials->at[trials->count];
    *trial = (struct h5press_trial){.rounded = rounded};
    snprintf(trial->name, sizeof trial->name, "%s", name);
    for (int round = 0; round < ROUNDS; round++) {
        struct h5press_cost cost = {0};
        for (size_t i = 0; i < samples->count; i++)
            if (!try_sample(&file, &samples->at[i], codec, trial, &cost, error))
                return false;
        trial->ratio = (double)trials->bytes / (double)cost.stored;
        trial->write_speed = fmax(trial->write_speed, (double)trials->bytes / cost.writing / 1e6);
        trial->read_speed = fmax(trial->read_speed, (double)trials->bytes / cost.reading / 1e6);
    }
    trials->count++;
    return true;
}

struct contenders {
    size_t count;
    struct h5press_compression at[(H5PRESS_MAX_TRIALS - 2) / 2];
};

static void add_contender(struct contenders *contenders, struct h5press_compression codec)
{
    if (contenders->count < COUNT_OF(contenders->at))
        contenders->at[contenders->count++] = codec;
}

static struct contenders find_contenders(void)
{
    struct contenders contenders = {0};
    for (size_t i = 0; h5press_compression_at(i).filter; i++) {
        struct h5press_compression codec = h5press_compression_at(i);
        if (codec.recipe->is_not_compared)
            continue;
        add_contender(&contenders, codec);
        codec.level = codec.recipe->max_level;
        if (codec.recipe->compares_levels)
            add_contender(&contenders, codec);
    }
    return contenders;
}

static bool run_trials(const struct samples *samples, bool rounds,
                       struct h5press_resources *resources, struct h5press_trials *trials,
                       struct h5press_error *error)
{
    struct contenders contenders = find_contenders();
    size_t count = contenders.count * (rounds ? 2 : 1);
    resources->total_bytes = count;
    h5press_begin_phase(resources, "comparing");
    if (!run_trial(samples, "stock gzip", h5press_default_compression(), false, trials, error))
        return false;
    /* Another's filter may be one that only reads, or that refuses a sample's shape. */
    struct h5press_error ignored;
    run_trial(samples, samples->present_name, (struct h5press_compression){0}, false, trials,
              &ignored);
    h5press_accelerate();
    for (size_t i = 0; i < count; i++) {
        struct h5press_compression codec = contenders.at[i % contenders.count];
        char name[H5PRESS_NAME_BYTES];
        if (codec.level == codec.recipe->default_level)
            snprintf(name, sizeof name, "%s", codec.recipe->name);
        else
            snprintf(name, sizeof name, "%s:%d", codec.recipe->name, codec.level);
        h5press_advance(resources, 1);
        if (!run_trial(samples, name, codec, i >= contenders.count, trials, error))
            return false;
    }
    return true;
}

bool h5press_compare(const char *path, const struct h5press_choices *choices,
                     struct h5press_resources *resources, struct h5press_trials *trials,
                     struct h5press_error *error)
{
    SCOPED_INVENTORY inventory = {0};
    if (!h5press_inventory_open(path, &inventory, error))
        return false;
    /* A codec that can round keeps an error bound as it was given. */
    SCOPED struct h5press_rule *rules = h5press_allocate(choices->rule_count + 1, sizeof *rules);
    for (size_t i = 0; i < choices->rule_count; i++)
        rules[i] = choices->rules[i];
    struct h5press_choices with_predict = *choices;
    with_predict.rules = rules;
    h5press_parse_general_rule(OPTION_CODEC, "predict", &rules[with_predict.rule_count++], error);
    SCOPED struct h5press_dataset_plan *plans =
        h5press_plan(&inventory, &with_predict, resources, error);
    if (!plans)
        return false;
    __attribute__((cleanup(free_samples))) struct samples samples = {0};
    double due = 1;
    bool rounds = false;
    for (size_t i = 0; i < inventory.count; i++) {
        size_t before = samples.count;
        if (plans[i].chunked && plans[i].bytes > 0 &&
            !sample_dataset(&inventory, i, &plans[i], resources, &due, &samples, error))
            return h5press_blame(&inventory.objects[i], error);
        trials->datasets += samples.count > before;
    }
    trials->chunks = samples.count;
    for (size_t i = 0; i < samples.count; i++) {
        trials->bytes += samples.at[i].plan.bytes;
        rounds |= h5press_plan_rounds(&samples.at[i].plan);
    }
    return samples.count > 0
               ? run_trials(&samples, rounds, resources, trials, error)
               : h5press_fail(error, "%s holds no array that is large enough to compress", path);
}
