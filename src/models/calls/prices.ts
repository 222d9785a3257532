import { createRequire } from "node:module";
import type * as PriceData from "@pydantic/genai-prices";
import { now } from "../../core/clock.js";
import type { ModelUsage } from "../../core/model.js";
import type { ModelPrice } from "../../core/scope.js";

/** What a price depends on, apart from the tokens. */
export interface Purchase {
  /** `provider/name`. */
  model: string;
  baseURL?: string;
  isBatched?: boolean;
  /** OpenAI's `service_tier`. */
  tier?: unknown;
}

/** From our names for providers, and the AI SDK's, to the price list's. */
const SELLERS = new Map([
  ..."anthropic azure cerebras cohere deepseek fireworks google groq mistral openai openrouter perplexity together"
    .split(" ")
    .map((name) => [name, name] as const),
  ["amazon-bedrock", "aws"],
  ["gemini", "google"],
  ["grok", "x-ai"],
  ["togetherai", "together"],
  ["xai", "x-ai"],
]);

/** OpenAI and Anthropic both halve their prices for a batch. The list knows that of only some of their models. */
const BATCH_SHARE = 0.5;

let priceData: typeof PriceData | undefined;

function priceList(): typeof PriceData {
  return (priceData ??= createRequire(import.meta.url)("@pydantic/genai-prices") as typeof PriceData);
}

/** A model's place in the list. The provider has no other model, since searching them is most of a price's cost. */
interface Listing {
  name: string;
  provider: PriceData.Provider;
}

const listings = new Map<string, Listing | undefined>();

/** US dollars, or `undefined` where the price is not known. `served` is the model that the reply names. */
export function costOf(
  usage: ModelUsage,
  purchase: Purchase,
  ownPrices: Readonly<Record<string, ModelPrice>> | undefined,
  served?: string,
): number | undefined {
  const { input_tokens_cache_read: read = 0, input_tokens_cache_write: written = 0 } = usage;
  const own = ownPrices?.[purchase.model];
  const share = purchase.isBatched ? BATCH_SHARE : 1;
  if (own === undefined) {
    if (usage.total_cost !== undefined) return usage.total_cost;
    const listed = listedCost(usage, purchase, served);
    return listed && listed * share;
  }
  const { input, output, cacheRead = input, cacheWrite = input } = own;
  const full =
    usage.input_tokens * input + usage.output_tokens * output + read * cacheRead + written * cacheWrite;
  return (full * share) / 1e6;
}

function listedCost(usage: ModelUsage, purchase: Purchase, served: string | undefined): number | undefined {
  const { model, baseURL, isBatched, tier } = purchase;
  const listing = listings.getOrInsertComputed(`${model} ${baseURL} ${served}`, () =>
    findListing(purchase, served),
  );
  if (listing === undefined) return undefined;
  const { input_tokens_cache_read: read = 0, input_tokens_cache_write: written = 0 } = usage;
  const tokens = {
    // The list's input includes the cached tokens, and ours does not.
    input_tokens: usage.input_tokens + read + written,
    cache_read_tokens: read,
    cache_write_tokens: written,
    output_tokens: usage.output_tokens,
  };
  const priceContext = { service_tier: typeof tier === "string" && !isBatched ? tier : "default" };
  const options = { provider: listing.provider, timestamp: new Date(now()), priceContext };
  try {
    return priceList().calcPrice(tokens, listing.name, options)?.total_price;
  } catch {
    // It refuses counts that make no sense. The reply is still good.
    return undefined;
  }
}

function findListing({ model, baseURL }: Purchase, served: string | undefined): Listing | undefined {
  const slash = model.indexOf("/");
  const providerId = SELLERS.get(model.slice(0, slash));
  // A model's name says nothing of what some other server charges for it, and every listed host is on HTTPS.
  if (providerId === undefined && !baseURL?.startsWith("https:")) return undefined;
  const { findProvider, calcPrice } = priceList();
  const provider = findProvider(providerId === undefined ? { providerApiUrl: baseURL } : { providerId });
  if (provider === undefined) return undefined;
  for (const name of [served, model.slice(slash + 1)]) {
    const found = name ? calcPrice({}, name, { providerId: provider.id }) : null;
    if (name && found)
      return {
        name,
        provider: { ...provider, models: provider.models.filter((one) => one === found.model) },
      };
  }
  return undefined;
}
