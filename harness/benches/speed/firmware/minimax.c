/* Tic-tac-toe by plain minimax, from a board with one mark, over and over. */
#include "round.h"

static int board[3][3];

static int winner(void)
{
    for (int line = 0; line < 3; line++) {
        if (board[line][0] && board[line][0] == board[line][1] && board[line][1] == board[line][2]) {
            return board[line][0];
        }
        if (board[0][line] && board[0][line] == board[1][line] && board[1][line] == board[2][line]) {
            return board[0][line];
        }
    }
    const int centre = board[1][1];
    return (board[0][0] == centre && board[2][2] == centre) || (board[0][2] == centre && board[2][0] == centre) ? centre : 0;
}

static int search(int side)
{
    if (winner()) {
        return -1;
    }
    int best = -2;
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            if (!board[row][column]) {
                board[row][column] = side;
                const int value = -search(-side);
                board[row][column] = 0;
                best = value > best ? value : best;
            }
        }
    }
    return best == -2 ? 0 : best;
}

int main(void)
{
    for (board[1][1] = -1;;) {
        end_round(search(1));
    }
}
