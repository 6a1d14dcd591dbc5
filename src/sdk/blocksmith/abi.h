/* The plugin ABI. A plugin built against any release loads in every later one:
 *
 * - Tables start with their size and only grow at the end. Check the size before reading a later member.
 * - Messages are JSON (docs/plugin-protocol.md). The receiver copies them, so no allocation crosses.
 * - No exception may cross, and calls come from one thread.
 */
#ifndef BLOCKSMITH_ABI_H
#define BLOCKSMITH_ABI_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Takes one message. The bytes are valid only during the call. */
typedef void (*blocksmith_receive)(void* receiver, const char* message, size_t length);

typedef struct blocksmith_engine {
    size_t size;
    void* self;
    /* Answers a query by calling `receive` once. The plugin may be called again before this returns. */
    void (*ask)(void* self, const char* query, size_t length, blocksmith_receive receive, void* receiver);
} blocksmith_engine;

typedef struct blocksmith_plugin {
    size_t size;
    /* Replies to a message by calling `receive` once. `engine` is valid until this returns. */
    void (*call)(const blocksmith_engine* engine, const char* message, size_t length, blocksmith_receive receive,
                 void* receiver);
} blocksmith_plugin;

/* The one symbol that a plugin exports. The table lives as long as the plugin. */
__attribute__((visibility("default"))) const blocksmith_plugin* blocksmith_plugin_entry(void);

#ifdef __cplusplus
}
#endif

#endif
